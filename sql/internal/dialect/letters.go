package dialect

import (
	"unicode/utf8"

	"github.com/gosql/gosql/columnar"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/exec/function"
)

// LetterByLetter declares a change of case that maps each letter to one other, as PostgreSQL and MySQL do.
// Spark's looks at the whole word, and makes SS of ß.
func LetterByLetter(name string, change func(rune) rune) function.Def {
	var ascii [utf8.RuneSelf]byte
	for c := range ascii {
		ascii[c] = byte(change(rune(c)))
	}
	kernel := function.EachRow(func(out *columnar.Vector, args []*columnar.Vector, i int) error {
		heap := out.Heap()
		for text := args[0].Bytes(i); len(text) > 0; {
			size := 1
			if c := text[0]; c < utf8.RuneSelf {
				heap = append(heap, ascii[c])
			} else {
				var letter rune
				letter, size = utf8.DecodeRune(text)
				heap = utf8.AppendRune(heap, change(letter))
			}
			text = text[size:]
		}
		out.SetAppended(i, heap)
		return nil
	})
	overload := function.Overload{Params: function.Takes(types.String), Result: types.String, Kernel: kernel}
	return function.Def{Name: name, Hidden: true, Infallible: true, Overloads: []function.Overload{overload}}
}
