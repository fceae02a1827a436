SELECT region, sum(qty) AS qty FROM 'sales.csv' GROUP BY region;
