package numeric

import (
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/hex"
	"hash/crc32"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/exec/sparkhash"
	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/internal/simd"
)

func hashFunctions() []function.Def {
	sha := total("sha1", "(data)", "Returns the SHA-1 digest in hexadecimal.", function.Shows("left(sha1('abc'), 8)", "a9993e36"),
		perRow(types.Binary, types.String, func(out, in *columnar.Vector, i int) {
			sum := sha1.Sum(in.Bytes(i))
			setDigest(out, i, sum[:])
		}))
	sha.Aliases = []string{"sha"}
	return []function.Def{
		declareRowHash("hash", "32-bit Murmur3", sparkhash.Murmur3, types.Int, function.Shows("hash('héllo')", "1212979866")),
		declareRowHash("xxhash64", "64-bit xxHash", sparkhash.XXH64, types.BigInt, function.Shows("xxhash64('héllo')", "501425390238239234")),
		sha,
		total("md5", "(data)", "Returns the MD5 digest in hexadecimal.", function.Shows("left(md5('abc'), 8)", "90015098"),
			perRow(types.Binary, types.String, func(out, in *columnar.Vector, i int) {
				sum := md5.Sum(in.Bytes(i))
				setDigest(out, i, sum[:])
			})),
		total("sha2", "(data, bits)", "Returns the SHA-2 digest of 224, 256 (or 0), 384 or 512 bits in hexadecimal, or NULL for other sizes.",
			function.Shows("left(sha2('abc', 512), 8)", "ddaf35a1"),
			function.Overload{Params: function.Takes(types.Binary, types.Int), Result: types.String, Kernel: function.EachRow(sha2)}),
		total("crc32", "(data)", "Returns the CRC-32 checksum as a BIGINT.", function.Shows("crc32('abc')", "891568578"),
			perRow(types.Binary, types.BigInt, func(out, in *columnar.Vector, i int) {
				columnar.Values[int64](out)[i] = int64(crc32.ChecksumIEEE(in.Bytes(i)))
			})),
	}
}

func setDigest(out *columnar.Vector, i int, sum []byte) {
	hex.Encode(newText(out, i, hex.EncodedLen(len(sum))), sum)
}

func sha2(out *columnar.Vector, args []*columnar.Vector, i int) error {
	switch data := args[0].Bytes(i); columnar.Values[int32](args[1])[i] {
	case 224:
		sum := sha256.Sum224(data)
		setDigest(out, i, sum[:])
	case 0, 256:
		sum := sha256.Sum256(data)
		setDigest(out, i, sum[:])
	case 384:
		sum := sha512.Sum384(data)
		setDigest(out, i, sum[:])
	case 512:
		sum := sha512.Sum512(data)
		setDigest(out, i, sum[:])
	default:
		out.SetNull(i)
	}
	return nil
}

func declareRowHash(name, kind string, algorithm sparkhash.Algorithm, result *types.Type, examples []function.Example) function.Def {
	return function.Def{
		Name:         name,
		Usage:        name + "(x[, ...])",
		Doc:          "Returns the " + kind + " hash of the arguments, the same as Spark's.",
		Examples:     examples,
		HandlesNulls: true,
		Infallible:   true,
		Bind: func(b *function.Binder) (expr.Expr, error) {
			b.Arity(1, function.Many)
			for _, arg := range b.Args {
				if arg.Type().Contains(types.KindMap) {
					b.Fail("DATATYPE_MISMATCH.HASH_MAP_TYPE", "a map cannot be hashed, as its entries have no fixed order")
				}
				if arg.Type().Contains(types.KindVariant) {
					b.Fail("DATATYPE_MISMATCH.HASH_VARIANT_TYPE", "a variant cannot be hashed")
				}
			}
			return b.Call(result), nil
		},
		Compile: func(*function.Site) (function.Kernel, error) {
			return (&rowHasher{algorithm: algorithm}).run, nil
		},
	}
}

type rowHasher struct {
	algorithm sparkhash.Algorithm
	hashes    []int64
}

func (k *rowHasher) run(out *columnar.Vector, args []*columnar.Vector) error {
	k.hashes = memory.Reuse(k.hashes, out.Len())
	simd.Fill(k.hashes, sparkhash.Seed)
	for _, arg := range args {
		k.algorithm.Add(k.hashes, arg)
	}
	if k.algorithm == sparkhash.XXH64 {
		copy(columnar.Values[int64](out), k.hashes)
		return nil
	}
	result := columnar.Values[int32](out)
	for i, hash := range k.hashes {
		result[i] = int32(hash)
	}
	return nil
}
