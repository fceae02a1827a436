-- The data on which gosql is compared with Spark. Every value is a hash of its row's id, so it is the same
-- wherever it is made. The variable size is the number of training rows. Rows with a negative id are held out.

-- Evenly spread, with mean 0 and deviation 1.
CREATE TEMPORARY FUNCTION draw(a BIGINT, b BIGINT) RETURNS DOUBLE
RETURN (pmod(xxhash64(a, b), 1048576) / 1048576D - 0.5D) * 3.4641D;

CREATE TEMPORARY VIEW ids AS SELECT id FROM range(-20000, size, 1, 4);

-- Twenty features that are correlated, and differ in mean and scale.
CREATE TEMPORARY VIEW all_points AS
SELECT id,
  transform(z, (v, j) -> (v + 0.5D * z[0]) * (1 + j % 4) + j % 3) AS features,
  3 + 2 * z[0] - z[1] + 0.5D * z[2] + z[3] * z[4] + 0.2D * z[5] + draw(id, 100) AS quantity,
  double(z[0] - z[1] + 0.5D * z[2] + 0.5D * z[3] * z[4] + draw(id, 101) + draw(id, 102) > 0.5D) AS flag,
  double(array_position(scores, array_max(scores)) - 1) AS kind
FROM (
  SELECT id, z, transform(sequence(0, 3), k -> 1.5D * z[k] + 0.5D * z[k + 4] + draw(id, 200 + k) + 0.2D * k) AS scores
  FROM (SELECT id, transform(sequence(0, 19), j -> draw(id, j)) AS z FROM ids));

CREATE TEMPORARY VIEW points AS SELECT * FROM all_points WHERE id >= 0;
CREATE TEMPORARY VIEW points_test AS SELECT * FROM all_points WHERE id < 0;

-- Thirty overlapping blobs, which ten centers cannot settle on at once.
CREATE TEMPORARY VIEW blobs AS
SELECT id, transform(sequence(0, 19), j -> draw(pmod(xxhash64(id), 30), 300 + j) + draw(id, j)) AS features
FROM ids WHERE id >= 0;

-- Fifty ratings a user and two hundred an item, on average. A user picks mostly among the items of one of ten genres.
CREATE TEMPORARY VIEW all_ratings AS
SELECT id, `user`, item,
  3 + aggregate(sequence(0, 4), 0D, (total, k) -> total + 0.4D * draw(`user`, 400 + k) * draw(item, 500 + k)) + 0.3D * draw(id, 600) AS rating
FROM (
  SELECT id, `user`, int(if(draw(id, 601) > -1, any_item - any_item % 10 + `user` % 10, any_item)) AS item
  FROM (SELECT id, int(pmod(xxhash64(id, 602), size DIV 50)) AS `user`, pmod(xxhash64(id, 603), size DIV 200) AS any_item FROM ids));

CREATE TEMPORARY VIEW ratings AS SELECT * FROM all_ratings WHERE id >= 0;
CREATE TEMPORARY VIEW ratings_test AS SELECT * FROM all_ratings WHERE id < 0;

-- Pairs that were picked, with the target 1, and as many at random, with 0.
CREATE TEMPORARY VIEW picks_test AS
SELECT id, `user`, if(id % 2 = 0, item, int(pmod(xxhash64(id, 604), size DIV 200))) AS item, double(id % 2 = 0) AS rating
FROM ratings_test;
