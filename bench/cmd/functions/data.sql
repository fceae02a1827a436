-- The table t of cases.txt, in DuckDB's SQL. Most columns are NULL in one row of 20 or so.
CREATE MACRO draw(id, salt, n) AS (hash(id * 64 + salt) % n)::BIGINT;
CREATE MACRO holed(id, salt, value) AS CASE WHEN draw(id, salt + 32, 20) > 0 THEN value END;
COPY (
  SELECT
    holed(id, 0, (draw(id, 0, 2000000) - 1000000)::INT) AS i,
    holed(id, 1, n) AS j,
    (1 + draw(id, 2, 12))::INT AS k,
    holed(id, 3, (1 + draw(id, 3, 1000000000)) / 1e6) AS x,
    holed(id, 4, (draw(id, 4, 1999999) - 999998.5) / 1e6) AS y,
    holed(id, 5, price) AS m,
    holed(id, 6, (draw(id, 6, 1000000000000000) * 0.001001)::DECIMAL(30, 6)) AS w,
    holed(id, 7, draw(id, 7, 2) = 0) AS p,
    draw(id, 8, 4) = 0 AS q,
    holed(id, 9, concat(colour, ' ', word, ' no. ', n % 100000, ' ', town)) AS s,
    holed(id, 10, word) AS u,
    holed(id, 11, n::VARCHAR) AS digits,
    holed(id, 12, printf('%016x', hash(id))) AS h,
    holed(id, 13, DATE '1985-01-01' + draw(id, 13, 18000)::INT) AS d,
    holed(id, 14, moment + to_microseconds(n % 1000000)) AS ts,
    holed(id, 15, make_timestamp(draw(id, 15, 1900000000000000))) AS ts2,
    holed(id, 16, moment::VARCHAR) AS stamp,
    holed(id, 17, concat('https://', replace(colour, ' ', '-'), '.example.com/', word, '?id=', n, '&q=a%20b')) AS url,
    holed(id, 18, [n % 50, n // 50 % 50, nullif(n // 7 % 50, 0), n % 99991, n // 11 % 50, n % 13][:2 + n % 5]::INT[]) AS a,
    [n // 3 % 50, n % 49999, n // 17 % 50]::INT[] AS b,
    holed(id, 19, MAP {'id': n % 99991, colour: n % 50, 'size': n % 997}) AS mp,
    holed(id, 20, concat('{"id":', n, ',"name":"', word, '","price":', price, ',"tags":[', n % 50, ',', n % 997, ']}')) AS js,
    holed(id, 21, concat('[', n % 50, ',', n, ',"', word, '"]')) AS ja,
    holed(id, 22, concat('<r id="', n, '"><name>', word, '</name><n>', n % 50, '</n><n>', n % 997, '</n></r>')) AS xml,
    holed(id, 23, concat(n, ',', word, ',', price)) AS csv
  FROM (
    SELECT
      range AS id,
      1 + draw(id, 24, 1000000000000) AS n,
      ((1 + draw(id, 25, 10000000)) * 0.01)::DECIMAL(12, 2) AS price,
      to_base(draw(id, 26, 1000000000000000) >> draw(id, 27, 24), 36) AS word,
      ['red', 'Green', 'light blue', 'amber', 'Violet'][1 + draw(id, 28, 5)] AS colour,
      CASE WHEN draw(id, 29, 50) = 0 THEN 'Zürich' ELSE ['Oslo', 'Lima ', 'Cape Town'][1 + id % 3] END AS town,
      make_timestamp((500000000 + draw(id, 30, 1500000000)) * 1000000) AS moment
    FROM range($rows)
  )
) TO $file (FORMAT parquet, COMPRESSION snappy);
