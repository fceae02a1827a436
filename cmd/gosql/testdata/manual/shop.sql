-- The PostgreSQL database of the manual's examples.
CREATE TABLE customers (id integer PRIMARY KEY, name text);
INSERT INTO customers VALUES (1, 'North Mill'), (2, 'Sur Cafe');
CREATE TABLE orders (customer integer, amount numeric(9, 2));
INSERT INTO orders VALUES (1, 9.90), (1, 0.10), (2, 120);
