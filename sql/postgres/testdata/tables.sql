CREATE TABLE people (id integer NOT NULL, name varchar(20), age integer, city text, score double precision, active boolean, born date, tags text[]);
INSERT INTO people VALUES
  (1, 'Ada', 34, 'Oslo', 7.25, true, '1990-05-17', ARRAY['red', 'blue']),
  (2, 'Bo', 27, 'Lima', 2.5, false, '1997-01-01', ARRAY['green']),
  (3, 'Cyd', NULL, 'Oslo', NULL, NULL, NULL, NULL),
  (4, 'Dée', 45, NULL, -3.5, true, '1979-12-31', '{}'),
  (5, 'Eli', 30, 'Lima', 10, true, '2000-02-22', ARRAY['red', NULL]);
CREATE TABLE orders (id bigint, person integer, amount numeric(10,2), quantity smallint, placed timestamp);
INSERT INTO orders VALUES
  (1, 1, 19.99, 2, '2024-01-15 09:30:00'),
  (2, 1, 5.50, 1, '2024-02-29 23:59:59.5'),
  (3, 2, 120.00, 3, '2024-02-04 00:00:00'),
  (4, 4, NULL, 1, '2024-03-31 12:05:07.123456'),
  (5, NULL, 0.75, 4, NULL);
CREATE VIEW adults AS SELECT id, name FROM people WHERE age >= 30;
CREATE TABLE codes (id integer, code char(4), word varchar(8));
INSERT INTO codes VALUES (1, 'ab', 'ab'), (2, 'abcd', 'a'), (3, '', 'b'), (4, NULL, NULL);
