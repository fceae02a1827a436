package main

// The command links every database and file system.
import (
	_ "github.com/gosql/gosql/sources/hdfs"
	_ "github.com/gosql/gosql/sources/jdbc/mysql"
	_ "github.com/gosql/gosql/sources/jdbc/postgres"
	_ "github.com/gosql/gosql/sources/jdbc/sqlite"
	_ "github.com/gosql/gosql/sources/s3"
)
