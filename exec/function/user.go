package function

import (
	"fmt"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"unsafe"
	"weak"
)

// published has a weak pointer to each [publication], by its name.
var (
	published    sync.Map
	publications atomic.Int64
)

// A publication holds the bytes of its own name, so that a plan that has the name keeps the function alive.
type publication struct {
	def  Def
	name [160]byte
}

// Publish makes a user's function known to every registry for as long as the returned name, or a
// call that was bound to it, is reachable. The name is def.Name, an @ and an id. SQL text cannot spell
// it, since it has a capital letter.
func Publish(def Def) string {
	p := &publication{def: def}
	length := copy(p.name[:], fmt.Sprintf("%.32s@U%d", def.Name, publications.Add(1)))
	p.def.Name = unsafe.String(&p.name[0], length)
	key := strings.Clone(p.def.Name)
	published.Store(key, weak.Make(p))
	runtime.AddCleanup(p, func(key string) { published.Delete(key) }, key)
	return p.def.Name
}

func findPublished(name string) *Def {
	if pointer, ok := published.Load(name); ok {
		if p := pointer.(weak.Pointer[publication]).Value(); p != nil {
			return &p.def
		}
	}
	return nil
}
