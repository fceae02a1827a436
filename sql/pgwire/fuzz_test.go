package pgwire

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"testing"
	"testing/iotest"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/sqlerr"
	"github.com/gosql/gosql/sql"
	"github.com/gosql/gosql/sql/internal/engine"
)

func checkRefusal(t *testing.T, err error) {
	t.Helper()
	if class := sqlerr.ClassOf(err); !errors.Is(err, io.EOF) && (class == "" || class == sqlerr.Internal) {
		t.Fatal(err)
	}
}

// FuzzDecoder reads any bytes as the messages of a client, before and after it has logged in.
func FuzzDecoder(f *testing.F) {
	var all []byte
	for _, message := range []pgproto3.FrontendMessage{
		&pgproto3.Query{String: "SELECT 1"}, &pgproto3.Parse{Name: "s", Query: "SELECT $1", ParameterOIDs: []uint32{23}},
		&pgproto3.Bind{PreparedStatement: "s", Parameters: [][]byte{{1}, nil}, ParameterFormatCodes: []int16{1}, ResultFormatCodes: []int16{0}},
		&pgproto3.Describe{ObjectType: 'P'}, &pgproto3.Execute{MaxRows: 3}, &pgproto3.Close{ObjectType: 'S'}, &pgproto3.Flush{},
		&pgproto3.CopyData{Data: []byte("1\n")}, &pgproto3.CopyDone{}, &pgproto3.CopyFail{Message: "no"}, &pgproto3.Sync{}, &pgproto3.Terminate{},
		&pgproto3.SASLInitialResponse{AuthMechanism: mechanism, Data: []byte("n,,n=,r=x")},
		&pgproto3.StartupMessage{ProtocolVersion: pgproto3.ProtocolVersion30, Parameters: map[string]string{"user": "ann"}},
	} {
		encoded, _ := message.Encode(nil)
		all = append(all, encoded...)
		f.Add(encoded)
	}
	f.Add(all)
	const limit = 1000
	f.Fuzz(func(t *testing.T, data []byte) {
		in := decoder{source: iotest.HalfReader(bytes.NewReader(data)), limit: limit}
		var err error
		for err == nil {
			_, err = in.next()
		}
		checkRefusal(t, err)
		if cap(in.buffer) > 2*(len(data)+bufferBytes) {
			t.Fatalf("%d bytes took a buffer of %d", len(data), cap(in.buffer))
		}
		c := &conn{in: decoder{source: bytes.NewReader(data), limit: limit}, out: encoder{sink: io.Discard}, server: &Server{}}
		if _, err := c.startup(); err != nil {
			checkRefusal(t, err)
		}
		c.in = decoder{source: bytes.NewReader(data), limit: limit}
		if err := c.challenge(&pgproto3.AuthenticationOk{}, &pgproto3.SASLInitialResponse{}); err != nil {
			checkRefusal(t, err)
		}
	})
}

// FuzzRecords reads any bytes as the data of COPY.
func FuzzRecords(f *testing.F) {
	f.Add([]byte("a\t\\N\n\\101\\x4\t\\\n\n\\.\n"))
	f.Add([]byte("\"a\"\"\n\",\r\n"))
	f.Add([]byte(binarySignature + "\x00\x00\x00\x00\x00\x00\x00\x00\x00\x02\x00\x00\x00\x01a\xff\xff\xff\xff\xff\xff"))
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, name := range []string{"text", "csv", "binary"} {
			format := &copyFormat{}
			format.settle(map[string]string{"FORMAT": name}, true)
			rows, err := newRecords(bufio.NewReaderSize(bytes.NewReader(data), 16), format, make(types.Schema, 2), 1000)
			for err == nil {
				_, err = rows.next()
			}
			checkRefusal(t, err)
		}
	})
}

// FuzzSyntax parses any text as a statement about the connection.
func FuzzSyntax(f *testing.F) {
	for _, text := range []string{
		"BEGIN ISOLATION LEVEL READ COMMITTED, READ ONLY", "ROLLBACK TO s", "DECLARE k NO SCROLL CURSOR WITH HOLD FOR SELECT 1", "FETCH FORWARD 2 k",
		"PREPARE p (int) AS SELECT $1", "EXECUTE p (1, E'\\n')", "SET LOCAL a.b TO 'x', y", "SHOW TIME ZONE", "COPY (SELECT 1) TO STDOUT (FORMAT csv, FORCE_QUOTE *)",
	} {
		f.Add(text)
	}
	session, err := sql.NewSession(sql.WithWarehouse(f.TempDir()), sql.WithConfig("gosql.dialect", "postgres"))
	if err != nil {
		f.Fatal(err)
	}
	f.Cleanup(func() { _ = session.Close() })
	f.Fuzz(func(t *testing.T, text string) {
		c := &conn{session: engine.Public.Session(session), work: t.Context()}
		if _, next, err := c.parse(&sqlerr.Source{Text: text}, 0); err != nil {
			checkRefusal(t, err)
		} else if next <= 0 || next > len(text) {
			t.Fatalf("the next statement is at %d", next)
		}
	})
}
