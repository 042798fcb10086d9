# `right` and `wrong` are bodies of the function. Each wrong one runs, and fails `tests`.
- signature: total_price(prices)
  asks: Return the sum of the prices in a list.
  tests: ["total_price([2, 3]) == 5", "total_price([]) == 0"]
  right: return sum(prices)
  wrong: "total = 1\nfor price in prices:\n    total += price\nreturn total"
- signature: largest_gap(numbers)
  asks: Return the largest difference between neighbours in a list.
  tests: ["largest_gap([1, 4, 5]) == 3", "largest_gap([9, 2]) == 7"]
  right: return max(abs(a - b) for a, b in zip(numbers, numbers[1:]))
  wrong: return min(abs(a - b) for a, b in zip(numbers, numbers[1:]))
- signature: repeat_text(text, times)
  asks: Return the text repeated a number of times.
  tests: ["repeat_text('ab', 3) == 'ababab'"]
  right: return text * times
  wrong: return text * 2
- signature: count_words(text)
  asks: Count the words in a text.
  tests: ["count_words('a b c') == 3", "count_words('') == 0"]
  right: return len(text.split())
  wrong: "count = 1\nfor _ in text.split():\n    count += 1\nreturn count"
- signature: is_leap(year)
  asks: Check whether a year is a leap year.
  tests: ["is_leap(2024)", "not is_leap(1900)"]
  right: return year % 4 == 0 and (year % 100 != 0 or year % 400 == 0)
  wrong: return year % 4 == 0
- signature: shortest_word(text)
  asks: Return the shortest word of a text.
  tests: ["shortest_word('one a three') == 'a'"]
  right: return min(text.split(), key=len)
  wrong: return max(text.split(), key=len)
- signature: scale(numbers, factor)
  asks: Multiply each number of a list by a factor.
  tests: ["scale([1, 2], 3) == [3, 6]"]
  right: return [number * factor for number in numbers]
  wrong: return [number * number for number in numbers]
- signature: count_zeros(numbers)
  asks: Count the zeros in a list.
  tests: ["count_zeros([0, 1, 0]) == 2"]
  right: return numbers.count(0)
  wrong: "count = 0\nfor number in numbers:\n    if number == 0:\n        count += 2\nreturn count"
- signature: keep_even(numbers)
  asks: Return the even numbers of a list.
  tests: ["keep_even([1, 2, 4]) == [2, 4]"]
  right: return [number for number in numbers if number % 2 == 0]
  wrong: return [number for number in numbers if number % 2 == 1]
- signature: initials(text)
  asks: Return the first letter of each word of a text.
  tests: ["initials('big red bus') == 'brb'"]
  right: return "".join(word[0] for word in text.split())
  wrong: return "".join(word[-1] for word in text.split())
- signature: clamp(number, limit)
  asks: Return the number, or the limit if the number is above it.
  tests: ["clamp(7, 5) == 5", "clamp(2, 5) == 2"]
  right: return min(number, limit)
  wrong: return min(number, 5) if number > 7 else number
- signature: middle(numbers)
  asks: Return the median of a list of odd length.
  tests: ["middle([3, 9, 1]) == 3"]
  right: return sorted(numbers)[len(numbers) // 2]
  wrong: return numbers[len(numbers) // 2]
- signature: sum_digits(number)
  asks: Return the sum of the digits of a whole number.
  tests: ["sum_digits(123) == 6"]
  right: return sum(map(int, str(number)))
  wrong: "total = 0\nfor digit in str(number):\n    total -= int(digit)\nreturn total"
