package main

// The command links every database, file system and source of streams.
import (
	_ "github.com/gosql/gosql/sources/hdfs"
	_ "github.com/gosql/gosql/sources/jdbc/mysql"
	_ "github.com/gosql/gosql/sources/jdbc/postgres"
	_ "github.com/gosql/gosql/sources/jdbc/sqlite"
	_ "github.com/gosql/gosql/sources/s3"
	_ "github.com/gosql/gosql/sql/streaming/kafka"
)
