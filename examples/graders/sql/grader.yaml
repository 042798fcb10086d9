output: query.sql
contract: One SQLite query that answers the question on the database that shop.sql makes.
failsWhen: does-not-run
detectors:
  does-not-run:
    failure: SQLite refuses the query.
    hint: Run the query once, and take the names of tables and columns from shop.sql.
    script: |
      #!/usr/bin/env python3
      import os, sqlite3
      database = sqlite3.connect(":memory:")
      database.executescript(open("shop.sql").read())
      try:
          database.execute(open(os.environ["OUTPUT"]).read()).fetchall()
          print("clean")
      except sqlite3.Error as error:
          print(f"drawback: {error}")
