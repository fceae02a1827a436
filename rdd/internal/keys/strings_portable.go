//go:build !amd64 || purego || race || asan || msan

package keys

func stringFingerprints(keys []string, out []fingerprint) {
	for i, s := range keys {
		out[i] = stringFingerprint(s)
	}
}
