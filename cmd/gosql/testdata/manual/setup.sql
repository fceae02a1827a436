-- Makes the files of the manual's examples that are not text.
COPY (FROM 'sales.csv') TO 'sales.parquet';
COPY (FROM 'sales.csv') TO 'sales/1.parquet';
COPY (FROM 'sales.csv') TO 'events.parquet';
COPY (FROM 'sales.csv') TO 'archive/2024/01/1.parquet';
COPY (FROM 'sales.csv') TO 'exports/1.tsv.gz';
COPY (FROM 'trips.csv') TO 'trips.parquet';
COPY (FROM 'trips.csv') TO 'trips/1.parquet';
COPY (FROM 'trips.csv') TO 'data/trips.csv';
