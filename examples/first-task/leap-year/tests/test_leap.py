import unittest

from leap import is_leap


class LeapYears(unittest.TestCase):
    def test_every_fourth_year(self):
        self.assertEqual([year for year in range(2021, 2029) if is_leap(year)], [2024, 2028])

    def test_centuries(self):
        self.assertEqual([year for year in (1900, 2000, 2100) if is_leap(year)], [2000])
