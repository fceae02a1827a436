-- Makes sales.parquet, the made-up sample that the README queries: gosql -f testdata/sample.sql
COPY (
  SELECT
    id + 1 AS id,
    date_add(DATE '2025-01-01', CAST(id * 365 div 5000 AS INT)) AS day,
    element_at(array('north', 'south', 'east', 'west'), CAST(pmod(hash(id, 1), 7) % 4 + 1 AS INT)) AS region,
    element_at(array('bolt', 'gear', 'hinge', 'spring', 'valve'), CAST(pmod(hash(id, 2), 5) + 1 AS INT)) AS product,
    pmod(hash(id, 3), 9) + 1 AS quantity,
    CAST(pmod(hash(id, 4), 20000) / 100 + 1 AS DECIMAL(7, 2)) AS amount
  FROM range(5000)
) TO 'testdata/sales.parquet';
