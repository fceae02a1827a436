package main

import (
	"crypto/rand"
	"net/url"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
)

// newBucket returns a script that can use a new bucket, and the bucket's URL.
func newBucket(t *testing.T) (script, string) {
	server, err := url.Parse(os.Getenv("GOSQL_TEST_S3"))
	if err != nil || server.Host == "" {
		t.Skip("GOSQL_TEST_S3 names no server")
	}
	secret, _ := server.User.Password()
	client, err := minio.New(server.Host, &minio.Options{Creds: credentials.NewStaticV4(server.User.Username(), secret, "")})
	bucket := strings.ToLower(rand.Text())
	if err == nil {
		err = client.MakeBucket(t.Context(), bucket, minio.MakeBucketOptions{})
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("AWS_ENDPOINT_URL_S3", "http://"+server.Host) // so that not even a broken setting leads elsewhere
	s := newScript(t)
	for name, value := range map[string]string{"endpoint": "http://" + server.Host, "access.key": server.User.Username(), "secret.key": secret} {
		s.flags = append(s.flags, "--conf", "spark.hadoop.fs.s3a."+name+"="+value)
	}
	return s, "s3://" + bucket
}

func TestS3Files(t *testing.T) {
	s, bucket := newBucket(t)
	const rows, digest = "SELECT id, sha2(string(id), 512) AS h FROM range(150000)", "SELECT count(*), bit_xor(xxhash64(bigint(id), h)) FROM "
	want := s.must(digest + "(" + rows + ")")
	for _, name := range []string{"in parts+é.parquet", "a.csv", "a.json.zst"} {
		s.gives("COPY ("+rows+") TO '"+bucket+"/"+name+"';"+digest+"'"+bucket+"/"+name+"'", want)
	}
	s.gives("SELECT count(*) FROM '"+bucket+"/*.parquet' WHERE id < 10", "10")
	s.fails("SELECT * FROM '"+bucket+"/b.csv'", "PATH_NOT_FOUND")
	s.fails("SELECT * FROM '"+bucket+"x/a.csv'", "bucket does not exist")
	s.fails("SET spark.hadoop.fs.s3a.secret.key = wrong; SELECT * FROM '"+bucket+"/a.csv'", "INSUFFICIENT_PERMISSIONS")
}

func TestS3Commits(t *testing.T) {
	s, bucket := newBucket(t)
	s.flags = append(s.flags, "--warehouse", bucket+"/warehouse")
	s.must("CREATE TABLE t USING parquet PARTITIONED BY (p) AS SELECT id, id % 2 AS p FROM range(10)")
	var writers sync.WaitGroup
	for range 6 {
		writers.Go(func() { s.gives("INSERT INTO t VALUES (100, 1), (100, 2)", "") })
	}
	writers.Wait()
	s.fails("INSERT OVERWRITE t SELECT if(id = 9, raise_error('late'), id), 0 FROM range(10)", "late")
	s.gives("SELECT count(*), sum(id) FROM t", "22,1245")
	s.gives("INSERT OVERWRITE t SELECT id + 1, p FROM t WHERE p = 0; SELECT count(*), sum(id) FROM t", "5,25")
	s.gives("DROP TABLE t; SHOW TABLES", "")
	s.fails("SELECT * FROM parquet.`"+bucket+"/warehouse/default.db`", "PATH_NOT_FOUND")
}
