package text

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"slices"
	"strings"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
	"github.com/gosql/gosql/internal/memory"
	"github.com/gosql/gosql/internal/sqlerr"
)

func cipherFunctions() []function.Def {
	bin, str := types.Binary, types.String
	decrypting := function.Def{
		Name: "aes_decrypt", Usage: "aes_decrypt(value, key[, mode[, padding[, aad]]])",
		Doc:      "Undoes aes_encrypt, given the same key, mode, padding and additional data.",
		Examples: function.Shows("aes_decrypt(aes_encrypt('secret', 'sixteen byte key'), 'sixteen byte key')", "secret"),
		Bind:     signature(bin, 2, bin, bin, str, str, bin), Compile: ciphering(4, (*aesKey).decrypt),
	}
	return []function.Def{decrypting, function.TryForm(decrypting, "try_aes_decrypt('not encrypted', 'sixteen byte key')"), {
		Name: expr.OpEncrypt, Usage: "aes_encrypt(value, key[, mode[, padding[, iv[, aad]]]])", Volatile: true,
		Doc: "Encrypts value with a key of 16, 24 or 32 bytes. The mode is GCM, the default, with padding NONE, or CBC or ECB with PKCS. " +
			"The result starts with iv, which is random unless given. Only GCM authenticates, and takes the additional data aad.",
		Examples: function.Shows("length(aes_encrypt('secret', 'sixteen byte key', 'CBC'))", "32"),
		Bind:     bindEncryption, Compile: ciphering(5, (*aesKey).encrypt),
	}}
}

// bindEncryption makes a call volatile only if it may draw its initialization vector.
func bindEncryption(b *function.Binder) (expr.Expr, error) {
	bound, err := signature(types.Binary, 2, types.Binary, types.Binary, types.String, types.String, types.Binary, types.Binary)(b)
	if err != nil {
		return nil, err
	}
	given := func(i int) string {
		if i >= len(b.Args) || !b.Foldable(i) {
			return ""
		}
		return b.Constant(i).Text
	}
	bound.(*expr.Call).Volatile = !strings.EqualFold(given(2), "ECB") && given(4) == ""
	return bound, nil
}

// An aesKey is the ciphers of the key that a kernel last met.
type aesKey struct {
	key   []byte
	block cipher.Block
	gcm   cipher.AEAD
}

// An aesMode is a mode of operation, known by the size of its initialization vector.
type aesMode int

const (
	modeECB aesMode = 0
	modeGCM aesMode = 12
	modeCBC aesMode = aes.BlockSize
)

func aesModeOf(name, padding string) (aesMode, error) {
	switch strings.ToUpper(name + "/" + padding) {
	case "GCM/DEFAULT", "GCM/NONE":
		return modeGCM, nil
	case "CBC/DEFAULT", "CBC/PKCS":
		return modeCBC, nil
	case "ECB/DEFAULT", "ECB/PKCS":
		return modeECB, nil
	}
	return 0, sqlerr.New("UNSUPPORTED_FEATURE.AES_MODE", "there is no AES mode %q with padding %q", name, padding)
}

func (k *aesKey) use(key []byte) (err error) {
	if k.block != nil && bytes.Equal(k.key, key) {
		return nil
	}
	if k.block, err = aes.NewCipher(key); err != nil {
		return sqlerr.New("INVALID_PARAMETER_VALUE.AES_KEY_LENGTH", "an AES key has 16, 24 or 32 bytes, not %d", len(key))
	}
	k.key = append(k.key[:0], key...)
	k.gcm, err = cipher.NewGCM(k.block)
	return err
}

// ciphering returns the kernel of an AES function whose additional data is argument aadArg.
func ciphering(aadArg int, run func(k *aesKey, dst []byte, r row, mode aesMode, aad []byte) ([]byte, error)) func(*function.Site) (function.Kernel, error) {
	return func(site *function.Site) (function.Kernel, error) {
		var k aesKey
		return building(func(dst []byte, r row) ([]byte, error) {
			if err := k.use(r.bytes(1)); err != nil {
				return nil, err
			}
			mode, err := aesModeOf(r.textOr(2, "GCM"), r.textOr(3, "DEFAULT"))
			if err != nil {
				return nil, err
			}
			aad := r.textOr(aadArg, "")
			if aad != "" && mode != modeGCM {
				return nil, sqlerr.New("UNSUPPORTED_FEATURE.AES_MODE_AAD", "only the mode GCM takes additional data")
			}
			return run(&k, dst, r, mode, memory.StringBytes(aad))
		})(site)
	}
}

func (k *aesKey) encrypt(dst []byte, r row, mode aesMode, aad []byte) ([]byte, error) {
	plain := r.bytes(0)
	iv := memory.StringBytes(r.textOr(4, ""))
	switch {
	case len(iv) == 0:
		iv = make([]byte, mode)
		if _, err := rand.Read(iv); err != nil {
			return nil, err
		}
	case mode == modeECB:
		return nil, sqlerr.New("UNSUPPORTED_FEATURE.AES_MODE_IV", "the mode ECB takes no initialization vector")
	case len(iv) != int(mode):
		return nil, sqlerr.New("INVALID_PARAMETER_VALUE.AES_IV_LENGTH", "this mode's initialization vector has %d bytes, not %d", mode, len(iv))
	}
	dst = append(slices.Grow(dst, len(iv)+len(plain)+aes.BlockSize), iv...)
	if mode == modeGCM {
		return k.gcm.Seal(dst, iv, plain, aad), nil
	}
	start, padding := len(dst), aes.BlockSize-len(plain)%aes.BlockSize
	dst = append(append(dst, plain...), bytes.Repeat([]byte{byte(padding)}, padding)...)
	if mode == modeCBC {
		cipher.NewCBCEncrypter(k.block, iv).CryptBlocks(dst[start:], dst[start:])
		return dst, nil
	}
	for block := range slices.Chunk(dst[start:], aes.BlockSize) {
		k.block.Encrypt(block, block)
	}
	return dst, nil
}

func undecryptable() error {
	return sqlerr.New("INVALID_PARAMETER_VALUE.AES_CRYPTO_ERROR", "the value is damaged, or was encrypted with another key, mode or additional data")
}

func (k *aesKey) decrypt(dst []byte, r row, mode aesMode, aad []byte) ([]byte, error) {
	sealed := r.bytes(0)
	if len(sealed) < int(mode) || mode != modeGCM && len(sealed)%aes.BlockSize != 0 {
		return nil, undecryptable()
	}
	iv, sealed := sealed[:mode], sealed[mode:]
	if mode == modeGCM {
		opened, err := k.gcm.Open(slices.Grow(dst, len(sealed)), iv, sealed, aad)
		if err != nil {
			return nil, undecryptable()
		}
		return opened, nil
	}
	if len(sealed) == 0 {
		return dst, nil
	}
	dst = append(dst, sealed...)
	plain := dst[len(dst)-len(sealed):]
	if mode == modeCBC {
		cipher.NewCBCDecrypter(k.block, iv).CryptBlocks(plain, plain)
	} else {
		for block := range slices.Chunk(plain, aes.BlockSize) {
			k.block.Decrypt(block, block)
		}
	}
	last := plain[len(plain)-1:]
	padding := int(last[0])
	if padding < 1 || padding > aes.BlockSize || bytes.Count(plain[len(plain)-padding:], last) != padding {
		return nil, undecryptable()
	}
	return dst[:len(dst)-padding], nil
}
