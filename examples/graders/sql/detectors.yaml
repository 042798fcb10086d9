# What the simulated proposer offers for SQL, in this order.
selects-everything:
  failure: The query selects every column, where the question asks for some.
  hint: Name the columns that the question asks for.
  code: |
    export const detect = ({ output }) => (/select\s+\*/i.test(output) ? "drawback: select *" : "clean");
no-rows:
  failure: The query gives no rows, or only NULL.
  hint: Look at the values in the table before you filter on one.
  script: |
    #!/usr/bin/env python3
    import os, sqlite3
    database = sqlite3.connect(":memory:")
    database.executescript(open("shop.sql").read())
    try:
        rows = database.execute(open(os.environ["OUTPUT"]).read()).fetchall()
        empty = all(value is None for row in rows for value in row)
        print("drawback: it gives no value" if empty else "clean")
    except sqlite3.Error:
        print("abstain: it does not run")
uses-count:
  failure: The query counts rows, which may not be what is asked.
  code: |
    export const detect = ({ output }) => (/count\(/i.test(output) ? "drawback: it counts" : "clean");
