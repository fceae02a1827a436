package function

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/gosql/gosql/catalyst"
	"github.com/gosql/gosql/catalyst/expr"
	"github.com/gosql/gosql/columnar/types"
	"github.com/gosql/gosql/internal/sqlerr"
)

// A Registry finds functions by name. It is immutable, and implements [catalyst.Functions].
type Registry struct {
	defs map[string]*Def
	// dialects, if not nil, gives the hidden functions, each with a dot in its name, that are declared on first use.
	dialects  func() map[string]*Def
	evaluator catalyst.Evaluator
}

// NewRegistry returns a registry of defs. newEvaluator makes the evaluator of constant arguments.
func NewRegistry(defs []Def, newEvaluator func(*Registry) catalyst.Evaluator) *Registry {
	return (&Registry{}).With(defs, newEvaluator)
}

// With returns a registry that has defs too, in place of any functions of the same names.
func (r *Registry) With(defs []Def, newEvaluator func(*Registry) catalyst.Evaluator) *Registry {
	extended := &Registry{defs: byName(r.defs, defs), dialects: r.dialects}
	extended.evaluator = newEvaluator(extended)
	return extended
}

// WithDialects is like With for the functions of dialects. Most runs use none, so declare is called only once one is looked up.
func (r *Registry) WithDialects(declare func() []Def, newEvaluator func(*Registry) catalyst.Evaluator) *Registry {
	extended := &Registry{defs: r.defs, dialects: sync.OnceValue(func() map[string]*Def { return byName(nil, declare()) })}
	extended.evaluator = newEvaluator(extended)
	return extended
}

// byName returns a copy of known that has defs too.
func byName(known map[string]*Def, defs []Def) map[string]*Def {
	all := make(map[string]*Def, len(known)+len(defs)*5/4)
	maps.Copy(all, known)
	for i := range defs {
		all[defs[i].Name] = &defs[i]
		for _, alias := range defs[i].Aliases {
			all[alias] = &defs[i]
		}
	}
	return all
}

// Evaluator returns the evaluator that runs this registry's kernels.
func (r *Registry) Evaluator() catalyst.Evaluator {
	return r.evaluator
}

// Lookup returns the function with the given lower-case name or alias, or nil.
func (r *Registry) Lookup(name string) *Def {
	if def := r.defs[name]; def != nil {
		return def
	}
	if r.dialects != nil && strings.Contains(name, ".") {
		if def := r.dialects()[name]; def != nil {
			return def
		}
	}
	if def := r.findStateOf(name); def != nil {
		return def
	}
	return findPublished(name)
}

// Kind implements [catalyst.Functions]. It finds a hidden function only if that is a dialect's, with a dot in its name.
func (r *Registry) Kind(name string) (catalyst.FunctionKind, bool) {
	if def := r.Lookup(name); def != nil && (!def.Hidden || strings.Contains(name, ".")) {
		return def.Kind, true
	}
	return 0, false
}

// Names implements [catalyst.Functions]. The names are sorted, and include aliases.
func (r *Registry) Names() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(r.defs)), func(name string) bool { return r.defs[name].Hidden })
}

// Bind implements [catalyst.Functions]. It binds hidden functions too, for the analyzer's own use.
func (r *Registry) Bind(call *catalyst.Invocation) (bound expr.Expr, err error) {
	defer func() { err = sqlerr.Locate(err, call.Pos) }()
	defer sqlerr.Recover(&err)
	def := r.Lookup(call.Name)
	if def == nil {
		return nil, sqlerr.New("UNRESOLVED_ROUTINE", "no function named %s", call.Name).
			WithHint(sqlerr.DidYouMean(call.Name, r.Names()))
	}
	b := &Binder{Invocation: *call, Mode: call.Session.Mode, def: def, registry: r}
	b.Args = slices.Clone(call.Args)
	b.checkClauses()
	b.placeKeywords()
	bound = b.bind()
	if slices.ContainsFunc(call.Args, isOpenLambda) && expr.Any(bound, isOpenLambda) {
		b.Fail("INVALID_LAMBDA_FUNCTION_CALL.NON_HIGHER_ORDER_FUNCTION", "does not take a lambda there")
	}
	return bound, nil
}

func isOpenLambda(e expr.Expr) bool {
	_, open := e.(*catalyst.OpenLambda)
	return open
}

// checkClauses refuses the clauses that the function would otherwise ignore.
func (b *Binder) checkClauses() {
	refuse := func(given bool, clause string) {
		if given {
			b.Fail("INVALID_SQL_SYNTAX.FUNCTION_WITH_UNSUPPORTED_SYNTAX", "does not take %s", clause)
		}
	}
	aggregate := b.def.Kind == catalyst.AggregateFunction
	refuse(b.Distinct && !aggregate, "DISTINCT")
	refuse(b.Filter != nil && !aggregate, "FILTER")
	refuse(len(b.WithinGroup) > 0 && b.def.Clauses&TakesWithinGroup == 0, "WITHIN GROUP")
	refuse(b.IgnoreNulls && b.def.Clauses&TakesIgnoreNulls == 0, "IGNORE NULLS")
}

// placeKeywords moves named arguments to their positions, and fills in the defaults.
func (b *Binder) placeKeywords() {
	if !slices.ContainsFunc(b.Keywords, func(name string) bool { return name != "" }) {
		return
	}
	params := b.def.Keywords
	if params == nil {
		b.Fail("NAMED_PARAMETERS_NOT_SUPPORTED", "does not take named arguments")
	}
	placed := make([]expr.Expr, max(len(params), len(b.Args)))
	for i, name := range b.Keywords {
		at := i
		if name != "" {
			at = slices.IndexFunc(params, func(k Keyword) bool { return strings.EqualFold(k.Name, name) })
		}
		switch {
		case name == "" && i > 0 && b.Keywords[i-1] != "":
			b.Fail("UNEXPECTED_POSITIONAL_ARGUMENT", "a positional argument follows the named argument %s", b.Keywords[i-1])
		case at < 0:
			b.Fail("UNRECOGNIZED_PARAMETER_NAME", "has no parameter named %s; the form is %s", name, b.def.Usage)
		case placed[at] != nil:
			b.Fail("DUPLICATE_ROUTINE_PARAMETER_ASSIGNMENT", "parameter %s is given twice", name)
		}
		placed[at] = b.Args[i]
	}
	for i, param := range params {
		if placed[i] == nil && param.Default == nil {
			b.Fail("REQUIRED_PARAMETER_NOT_FOUND", "parameter %s is required", param.Name)
		}
		if placed[i] == nil {
			placed[i] = param.Default
		}
	}
	b.Args, b.Keywords, b.Labels = placed, nil, nil
}

// Kernel makes the kernel for a bound call of a scalar function.
func (r *Registry) Kernel(site *Site) (Kernel, error) {
	def := r.Lookup(site.Name)
	if def == nil {
		return nil, sqlerr.New(sqlerr.Internal, "no function named %s", site.Name)
	}
	if def.Compile != nil {
		return def.Compile(site)
	}
	args := expr.Types(site.Args)
	for k := range def.Overloads {
		overload := &def.Overloads[k]
		if !overload.matches(args, (*types.Type).Equal) {
			continue
		}
		if overload.Compile != nil {
			return overload.Compile(site)
		}
		return overload.Kernel, nil
	}
	return nil, sqlerr.New(sqlerr.Internal, "%s has no kernel for %v", site.Name, args)
}
