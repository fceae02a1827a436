CREATE TABLE staff (id INT, name VARCHAR(20), team INT, pay DECIMAL(8,2), rating DOUBLE, hired DATE, remote BOOLEAN, boss INT);
INSERT INTO staff VALUES
  (1, 'Ada', 10, 5200.50, 4.5e0, DATE '2019-03-31', TRUE, NULL),
  (2, 'bram', 10, 3100.00, 2.5e0, DATE '2020-02-29', FALSE, 1),
  (3, 'Chloé', 20, 4100.25, NULL, DATE '2021-01-03', TRUE, 1),
  (4, 'Dev', 20, NULL, 3.25e0, DATE '2022-12-31', NULL, 3),
  (5, 'eve_5%', NULL, 2999.99, -1.5e0, NULL, FALSE, 3),
  (6, NULL, 30, 3100.00, 0e0, DATE '2024-12-30', TRUE, 2),
  (7, 'Ada', 20, 1000.01, 1e0, DATE '2017-01-01', FALSE, 4);
CREATE TABLE teams (team INT, title VARCHAR(20), code CHAR(4));
INSERT INTO teams VALUES (10, 'Sales', 'S'), (20, 'Labs', 'LAB'), (40, 'Legal', 'LAWS'), (NULL, 'None', NULL);
CREATE TABLE sales (id BIGINT, region VARCHAR(10), item VARCHAR(10), qty INT, price DECIMAL(6,2), sold TIMESTAMP_NTZ);
INSERT INTO sales VALUES
  (1, 'north', 'tea', 3, 2.50, TIMESTAMP '2024-01-31 08:15:00'),
  (2, 'north', 'jam', 1, 4.75, TIMESTAMP '2024-02-01 00:00:00'),
  (3, 'south', 'tea', 7, 2.40, TIMESTAMP '2024-02-03 23:59:59'),
  (4, 'south', 'tea', 0, 2.45, TIMESTAMP '2024-02-29 12:00:30'),
  (5, 'east', 'oil', NULL, 11.00, TIMESTAMP '2024-03-10 17:45:10'),
  (6, 'north', 'tea', 10, NULL, NULL),
  (9007199254740993, 'east', 'jam', -2, 4.80, TIMESTAMP '2023-12-31 06:05:04');
CREATE TABLE notes (id INT, body VARCHAR(40));
INSERT INTO notes VALUES (1, '12'), (2, ' 3.5kg'), (3, 'abc'), (4, ''), (5, NULL), (6, '-7e1x'), (7, '2024-01-31'), (8, '2024-01-31 10:20:30'), (9, '012');
