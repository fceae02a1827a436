package function

import (
	"context"
	"fmt"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"unsafe"
	"weak"

	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/internal/codec"
)

// published has a weak pointer to each [publication], by its name.
var (
	published    sync.Map
	publications atomic.Int64
)

// An Origin is a value from which any process of the program can define a user's function.
type Origin interface {
	Define() (Def, error)
}

// A publication holds the bytes of its own name, so that a plan that has the name keeps the function alive.
type publication struct {
	def    Def
	origin Origin
	name   [176]byte
}

// Publish makes a user's function known to every registry for as long as the returned name, or a
// call that was bound to it, is reachable. The name is def.Name, an @ and an id. SQL text cannot spell
// it, since it has a capital letter. A call that goes to an executor takes origin along.
func Publish(def Def, origin Origin) string {
	return publish(def, origin).def.Name
}

func publish(def Def, origin Origin) *publication {
	p := &publication{def: def, origin: origin}
	length := copy(p.name[:], fmt.Sprintf("%s%.32s@U%d", statePrefix, def.Name, publications.Add(1)))
	p.def.Name = unsafe.String(&p.name[0], length)[len(statePrefix):]
	key := strings.Clone(p.def.Name)
	published.Store(key, weak.Make(p))
	runtime.AddCleanup(p, func(key string) { published.Delete(key) }, key)
	return p
}

// stateName returns the name of the function's partial state, which keeps it alive as its own name does.
func (p *publication) stateName() string {
	return unsafe.String(&p.name[0], len(statePrefix)+len(p.def.Name))
}

func findPublication(name string) *publication {
	if pointer, ok := published.Load(name); ok {
		return pointer.(weak.Pointer[publication]).Value()
	}
	return nil
}

func findPublished(name string) *Def {
	if p := findPublication(name); p != nil {
		return &p.def
	}
	return nil
}

func init() {
	codec.Substitute(func(_ context.Context, p *publication) (codec.StandIn, error) { return republication{p.origin}, nil })
	codec.Substitute(func(_ context.Context, call *expr.Call) (codec.StandIn, error) {
		if p := findPublication(call.Name); p != nil {
			return &userCall{*call, p}, nil
		}
		return nil, nil
	})
	codec.Substitute(func(_ context.Context, call *expr.Aggregate) (codec.StandIn, error) {
		if p := findPublication(strings.TrimPrefix(call.Name, statePrefix)); p != nil {
			return &userAggregate{*call, p}, nil
		}
		return nil, nil
	})
}

// A republication publishes a function in the process that receives it, under a name of that process's own.
type republication struct {
	origin Origin
}

func (r republication) Arrive(context.Context) (any, error) {
	def, err := r.origin.Define()
	return publish(def, r.origin), err
}

type userCall struct {
	call     expr.Call
	function *publication
}

func (u *userCall) Arrive(context.Context) (any, error) {
	u.call.Name = u.function.def.Name
	return &u.call, nil
}

type userAggregate struct {
	call     expr.Aggregate
	function *publication
}

func (u *userAggregate) Arrive(context.Context) (any, error) {
	partial := strings.HasPrefix(u.call.Name, statePrefix)
	u.call.Name = u.function.def.Name
	if partial {
		u.call.Name = u.function.stateName()
	}
	return &u.call, nil
}
