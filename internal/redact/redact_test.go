package redact

import (
	"strings"
	"testing"
)

func TestSecretsAreMasked(t *testing.T) {
	for _, text := range []string{
		"CREATE TABLE t USING jdbc OPTIONS (user 'a', password 'hunter2')",
		"OPTIONS ('PassWord' = \"it's hunter2\")",
		"OPTIONS (`password`\n'x\\'hunter2')",
		"read(password => 'x''hunter2')",
		"map('token', 'hunter2')",
		"SET spark.hadoop.fs.s3a.secret.key = x hunter2",
		"set `my.api_key`=hunter2; SELECT 1",
		"url 'postgres://ann:x/@hunter2@db/shop'",
		"url 'jdbc:postgresql://db/shop?user=ann&password=hunter2&ssl=true'",
		"'ann:hunter2@tcp(db)/shop'",
		"FROM 'https://files/a.csv?X-Amz-Signature=hunter2'",
		"Filter password#12 = 'hunter2'",
		"SELECT aes_encrypt(name, 'hunter2')",
		"SET spark.hadoop.fs.s3a.secret.key TO 'hunter2'",
		"SET LOCAL spark.hadoop.fs.s3a.secret.key = hunter2",
		"OPTIONS (password E'hunter2')",
		"OPTIONS (password $$it's hunter2$$)",
		"SELECT aes_encrypt(name, $k$hunter2$k$)",
		"OPTIONS (user 'a', password 1234hunter2)",
		"OPTIONS (kafka.ssl.keystore.key 'a' 'hunter2')",
		"OPTIONS (password'hunter2')",
		"url 'jdbc:sqlserver://db;password=a b&hunter2'",
		"password 'cut off in hunter2",
	} {
		if got := Text(text); strings.Contains(got, "hunter2") || !strings.Contains(got, mask) {
			t.Errorf("Text(%q) = %q", text, got)
		}
		if got := InPlace(text); strings.Contains(got, "hunter2") || len(got) != len(text) {
			t.Errorf("InPlace(%q) = %q", text, got)
		}
	}
	if got := Setting("fs.s3a.access.key", "hunter2"); got != mask {
		t.Errorf("the setting shows as %q", got)
	}
}

func TestOtherTextIsKept(t *testing.T) {
	for _, text := range []string{
		"SELECT tokens, 'a' FROM 'https://files:8080/a.csv' WHERE key = 'b'",
		"SELECT * FROM t WHERE token = $1 AND tokens = 5",
		"SET spark.sql.ansi.enabled = false",
	} {
		if got := Text(text); got != text {
			t.Errorf("Text(%q) = %q", text, got)
		}
	}
}
