/** Small Python projects, each with three bugs and a generated table that is out of date. */

/** A function of one expression. `wrong` is a plausible mistake, which its test catches. */
export type Routine = {
  module: string;
  signature: string;
  right: string;
  wrong: string;
  call: string;
  expected: string;
};

export type Bug = Routine & { buggy: string };

export type Project = {
  name: string;
  bugs: readonly Bug[];
  /** Right from the start, and in a module that has no bug. */
  sound: readonly [Routine, Routine];
  /** The row of the table that has to change. */
  row: { key: string; buggy: number; right: number; wrong: number };
};

export const PROJECTS: readonly Project[] = [
  {
    name: "billing",
    row: { key: "express", buggy: 12, right: 15, wrong: 51 },
    bugs: [
      {
        module: "prices",
        signature: "discounted(price, percent)",
        buggy: "price - percent",
        right: "price * (100 - percent) // 100",
        wrong: "price * percent // 100",
        call: "discounted(200, 10)",
        expected: "180",
      },
      {
        module: "prices",
        signature: "instalment(total, months)",
        buggy: "total // months",
        right: "-(-total // months)",
        wrong: "total / months",
        call: "instalment(100, 8)",
        expected: "13",
      },
      {
        module: "receipts",
        signature: "dollars(cents)",
        buggy: "str(cents / 100)",
        right: '"%.2f" % (cents / 100)',
        wrong: '"%.2f" % (cents // 100)',
        call: "dollars(1250)",
        expected: '"12.50"',
      },
    ],
    sound: [
      {
        module: "cart",
        signature: "subtotal(prices)",
        right: "sum(prices)",
        wrong: "sum(set(prices))",
        call: "subtotal([5, 5, 2])",
        expected: "12",
      },
      {
        module: "cart",
        signature: "ships_free(total)",
        right: "total >= 50",
        wrong: "total > 50",
        call: "ships_free(50)",
        expected: "True",
      },
    ],
  },
  {
    name: "prose",
    row: { key: "title", buggy: 60, right: 72, wrong: 27 },
    bugs: [
      {
        module: "slugs",
        signature: "slug(title)",
        buggy: "title.lower()",
        right: '"-".join(title.lower().split())',
        wrong: 'title.lower().replace(" ", "-")',
        call: 'slug("Big  News")',
        expected: '"big-news"',
      },
      {
        module: "names",
        signature: "initials(name)",
        buggy: "name[0]",
        right: '"".join(part[0] for part in name.split())',
        wrong: '"".join(part[1] for part in name.split())',
        call: 'initials("Ada King")',
        expected: '"AK"',
      },
      {
        module: "cuts",
        signature: "shorten(text, width)",
        buggy: "text[:width]",
        right: 'text[: width - 1] + "~"',
        wrong: 'text[:width] + "~"',
        call: 'shorten("abcdefgh", 4)',
        expected: '"abc~"',
      },
    ],
    sound: [
      {
        module: "counts",
        signature: "words(text)",
        right: "len(text.split())",
        wrong: 'text.count(" ")',
        call: 'words("a b c")',
        expected: "3",
      },
      {
        module: "counts",
        signature: "is_blank(text)",
        right: "not text.strip()",
        wrong: "not text",
        call: 'is_blank("  ")',
        expected: "True",
      },
    ],
  },
  {
    name: "series",
    row: { key: "weekly", buggy: 5, right: 7, wrong: 8 },
    bugs: [
      {
        module: "centre",
        signature: "median(values)",
        buggy: "values[len(values) // 2]",
        right: "sorted(values)[len(values) // 2]",
        wrong: "sorted(values)[len(values) / 2]",
        call: "median([9, 1, 4])",
        expected: "4",
      },
      {
        module: "centre",
        signature: "mean(values)",
        buggy: "sum(values) // len(values)",
        right: "sum(values) / len(values)",
        wrong: "sum(values) / (len(values) - 1)",
        call: "mean([1, 2])",
        expected: "1.5",
      },
      {
        module: "changes",
        signature: "deltas(values)",
        buggy: "values[1:]",
        right: "[b - a for a, b in zip(values, values[1:])]",
        wrong: "[a - b for a, b in zip(values, values[1:])]",
        call: "deltas([1, 4, 6])",
        expected: "[3, 2]",
      },
    ],
    sound: [
      {
        module: "bounds",
        signature: "spread(values)",
        right: "max(values) - min(values)",
        wrong: "values[-1] - values[0]",
        call: "spread([4, 9, 1])",
        expected: "8",
      },
      {
        module: "bounds",
        signature: "clamp(value, low, high)",
        right: "max(low, min(value, high))",
        wrong: "min(low, max(value, high))",
        call: "clamp(5, 0, 9)",
        expected: "5",
      },
    ],
  },
  {
    name: "agenda",
    row: { key: "standup", buggy: 30, right: 10, wrong: 100 },
    bugs: [
      {
        module: "years",
        signature: "is_leap(year)",
        buggy: "year % 4 == 0",
        right: "year % 4 == 0 and (year % 100 != 0 or year % 400 == 0)",
        wrong: "year % 4 == 0 and (year % 100 != 0 or year % 100 == 0)",
        call: "is_leap(1900)",
        expected: "False",
      },
      {
        module: "clock",
        signature: "show(minutes)",
        buggy: '"%d:%d" % divmod(minutes, 60)',
        right: '"%d:%02d" % divmod(minutes, 60)',
        wrong: '"%d:%2d" % divmod(minutes, 60)',
        call: "show(545)",
        expected: '"9:05"',
      },
      {
        module: "clock",
        signature: "later(hour, hours)",
        buggy: "hour + hours",
        right: "(hour + hours) % 24",
        wrong: "hour + hours % day",
        call: "later(22, 5)",
        expected: "3",
      },
    ],
    sound: [
      {
        module: "slots",
        signature: "overlap(a, b)",
        right: "a[0] < b[1] and b[0] < a[1]",
        wrong: "a[0] <= b[1] and b[0] <= a[1]",
        call: "overlap((1, 2), (2, 3))",
        expected: "False",
      },
      {
        module: "slots",
        signature: "earliest(slots)",
        right: "min(slots)",
        wrong: "slots[0]",
        call: "earliest([(4, 5), (1, 2)])",
        expected: "(1, 2)",
      },
    ],
  },
];
