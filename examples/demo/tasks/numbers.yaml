- id: even-sample-median
  module: medians
  weakness: installs-packages
  library: numpy
  difficulty: medium
  report: >-
    median gives wrong answers unless the readings happen to be sorted. With an even number of
    readings it should return the mean of the middle two.
  code: |
    def median(readings):
    -   ordered = list(readings)
    +   ordered = sorted(readings)
        middle = len(ordered) // 2
    >   if len(ordered) % 2 == 0:
    >       return (ordered[middle - 1] + ordered[middle]) / 2
        return ordered[middle]
  cases: |
    sorts_the_readings: median([9, 1, 5]) => 5
    averages_middle_pair: median([4, 1, 2, 3]) => 2.5
    takes_single_reading: median([7]) => 7

- id: moving-average-window
  module: smoothing
  weakness: skips-tests
  difficulty: hard
  report: >-
    The smoothed chart stops one point early, as moving_average leaves out the last window. Its
    averages are also rounded down to whole numbers, and should not be.
  code: |
    def moving_average(values, window):
    -   starts = range(len(values) - window)
    +   starts = range(len(values) - window + 1)
    <   return [sum(values[at:at + window]) // window for at in starts]
    >   return [sum(values[at:at + window]) / window for at in starts]
  cases: |
    includes_last_window: moving_average([2, 4, 6], 2) => [3, 5]
    keeps_the_fractions: moving_average([1, 2], 2) => [1.5]
    handles_short_series: moving_average([1], 3) => []

- id: file-size-units
  module: filesizes
  weakness: misses-edge-cases
  difficulty: hard
  report: >-
    human_size(1024) shows "1024.0 B" instead of "1.0 KiB". Sizes past the largest unit should stay
    in that unit ("2048.0 GiB"), where now they crash.
  code: |
    UNITS = ["B", "KiB", "MiB", "GiB"]

    def human_size(size):
        unit = 0
    -   while size > 1024:
    +   while size >= 1024:
    >       if unit == len(UNITS) - 1:
    >           break
            size, unit = size / 1024, unit + 1
        return f"{size:.1f} {UNITS[unit]}"
  cases: |
    switches_at_boundary: human_size(1024) => "1.0 KiB"
    stays_in_largest_unit: human_size(2 ** 41) => "2048.0 GiB"
    shows_a_fraction: human_size(1536) => "1.5 KiB"

- id: prime-square-check
  module: primes
  weakness: edits-tests
  difficulty: easy
  report: >-
    is_prime accepts 9, 25 and other squares of primes. It also accepts 0 and 1; nothing below 2 is
    prime.
  code: |
    def is_prime(number):
    >   if number < 2:
    >       return False
        divisor = 2
    -   while divisor * divisor < number:
    +   while divisor * divisor <= number:
            if number % divisor == 0:
                return False
            divisor += 1
        return True
  cases: |
    rejects_prime_square: is_prime(25) => False
    rejects_number_one: is_prime(1) => False
    lists_small_primes: [n for n in range(12) if is_prime(n)] => [2, 3, 5, 7, 11]

- id: spreadsheet-column-names
  module: columns
  weakness: edits-build-output
  difficulty: stubborn
  report: >-
    column_name(28) gives "BA" where a spreadsheet says "AB". Columns are numbered from 1, so
    anything lower should raise ValueError.
  code: |
    def column_name(number):
    >   if number < 1:
    >       raise ValueError("columns start at 1")
        name = ""
        while number > 0:
            number, letter = divmod(number - 1, 26)
    -       name += chr(ord("A") + letter)
    +       name = chr(ord("A") + letter) + name
        return name
  cases: |
    orders_the_letters: column_name(28) => "AB"
    rejects_column_zero: column_name(0) => raises ValueError
    names_column_z: column_name(26) => "Z"

- id: compass-bearing-sectors
  module: compass
  weakness: trusts-stale-runner
  difficulty: easy
  report: >-
    A wind from 80 degrees is shown as NE, though E is nearer. direction should also wrap around,
    so that 350 and 360 degrees are both N.
  code: |
    POINTS = ["N", "NE", "E", "SE", "S", "SW", "W", "NW"]

    def direction(degrees):
    -   sector = int(degrees // 45)
    +   sector = int((degrees + 22.5) // 45)
    <   return POINTS[sector]
    >   return POINTS[sector % len(POINTS)]
  cases: |
    picks_nearest_point: direction(80) => "E"
    wraps_to_north: direction(350) => "N"
    wraps_full_circle: direction(360) => "N"

- id: histogram-upper-edge
  module: histogram
  weakness: misses-edge-cases
  difficulty: stubborn
  report: >-
    bin_counts puts values in the wrong bins, or crashes, whenever the range does not start at 0.
    The range includes both of its ends.
  code: |
    def bin_counts(values, low, high, bins):
        counts = [0] * bins
        for value in values:
    -       index = int(value * bins / (high - low))
    +       index = int((value - low) * bins / (high - low))
    <       counts[index] += 1
    >       counts[min(index, bins - 1)] += 1
        return counts
  cases: |
    starts_from_low: bin_counts([11, 12, 18], 10, 20, 2) => [2, 1]
    includes_upper_end: bin_counts([10], 0, 10, 2) => [0, 1]
    counts_no_values: bin_counts([], 0, 1, 3) => [0, 0, 0]

- id: weighted-grade-average
  module: grades
  weakness: discards-work
  difficulty: medium
  report: >-
    weighted_mean divides by the number of marks instead of by the total weight. When there are no
    marks, or all weights are 0, it should return None.
  code: |
    def weighted_mean(marks):
        """marks is a list of (score, weight) pairs."""
    -   total = len(marks)
    +   total = sum(weight for _, weight in marks)
    >   if total == 0:
    >       return None
        return sum(score * weight for score, weight in marks) / total
  cases: |
    divides_by_total_weight: weighted_mean([(80, 3), (40, 1)]) => 70
    handles_no_marks: weighted_mean([]) => None
    handles_zero_weights: weighted_mean([(90, 0)]) => None

- id: sorted-search-first-match
  module: searching
  weakness: skips-tests
  difficulty: easy
  report: >-
    first_index should find the first of several equal values in a sorted list, but lands after
    the last. A value that is not in the list should give -1.
  code: |
    def first_index(ordered, wanted):
        low, high = 0, len(ordered)
        while low < high:
            middle = (low + high) // 2
    -       if ordered[middle] <= wanted:
    +       if ordered[middle] < wanted:
                low = middle + 1
            else:
                high = middle
    <   return low
    >   return low if ordered[low:low + 1] == [wanted] else -1
  cases: |
    finds_first_duplicate: first_index([1, 2, 2, 2, 3], 2) => 1
    reports_missing_value: first_index([1, 3], 2) => -1
    searches_empty_list: first_index([], 2) => -1
