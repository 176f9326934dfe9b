package celsize

import (
	"errors"
	"fmt"
	"strings"
	"testing"
)

func TestEverydayExpressionsAreAccepted(t *testing.T) {
	registries := "[" + strings.Repeat("'registry.example.com/team/images', ", 200) + "'other']"
	const containers = "(object.spec.containers + object.spec.initContainers + object.spec.ephemeralContainers)"
	for _, expression := range []string{
		"self == oldSelf",
		"self.all(a, self.exists_one(b, a.name == b.name))",
		"self.rules.all(r, r.matches.all(m, m.headers.all(h, h.values.all(v, v in params.allowed))))",
		containers + ".all(c, c.image.split('/')[0] in " + registries + ")",
		containers + ".all(c, " + registries + ".exists(r, c.image.startsWith(r)))",
		containers + ".map(c, c.ports.map(p, '%s/%s:%d'.format([object.metadata.name, c.name, p.port])))" +
			".flatten().distinct().sort().join(', ')",
		containers + strings.Repeat(".filter(c, has(c.image)).map(c, c)", 10),
		"lists.range(size(object.spec.containers)).map(i, [JSONPatch{op: 'add', " +
			"path: '/spec/containers/' + string(i) + '/env', value: params.env}]).flatten()",
		"Object{spec: Object.spec{containers: object.spec.containers.map(c, Object.spec.containers{name: c.name, " +
			"env: c.env.map(e, {'name': e.name, 'value': e.value.replace(params.from, params.to)})})}}",
		"object.metadata.labels.transformMapEntry(k, v, {v: k}).transformMap(k, v, k != '', v.lowerAscii())",
		"self.name" + strings.Repeat(".replace('_', '-')", 30),
		"self.?a.optMap(a, a.b).optFlatMap(b, b.?c).optMap(c, c + 1).orValue(0) > 0",
		"sets.contains(" + registries + ", object.spec.registries)",
		// Kubernetes' own cost limit stops this one, with its own message.
		"lists.range(2000).all(a, lists.range(2000).all(b, [a, b] != [b, a + 1]))",
		// The compiler reports these.
		"1 +", "size()", "'a'.replace()", "[1].map(1, 2)", "[1].transformList(a)", "variables.a",
	} {
		if err := Check(expression); err != nil {
			t.Errorf("%.200s: %v", expression, err)
		}
	}
}

func TestExpressionsThatMultiplyAreRefused(t *testing.T) {
	for _, test := range []struct {
		start, link string
		links       int
		want        error
	}{
		{"[1]", ".map(a, [a, a])", 20, errSize},
		{"[object]", ".map(a, dyn([a, a]))", 20, errSize},
		{"[1]", ".map(a, true, {'x': a, 'y': a})", 20, errSize},
		{"[1]", ".map(a, Object{x: a, y: a})", 20, errSize},
		{"[1]", ".map(a, [?optional.of(a), true ? a : a])", 20, errSize},
		{"[1]", ".map(a, [1, 2].map(b, a))", 20, errSize},
		{"[1]", ".map(a, object.items.map(b, a))", 20, errSize},
		{"[1]", ".map(a, {'x': [a, a]}.x)", 20, errSize},
		{"[1]", ".map(a, [[a, a]].filter(b, true).reverse()[0])", 20, errSize},
		{"[1]", ".transformList(i, a, [a, a])", 20, errSize},
		{"{'x': 1}", ".transformMapEntry(k, a, {'x': a, 'y': a}).transformList(k, a, a)", 20, errSize},
		{"[[1]]", ".map(a, a + a)", 20, errSize},
		{"[[1]]", ".map(a, [a, a].flatten())", 20, errSize},
		{"['abc']", ".map(a, a.replace('', a))", 6, errSize},
		{"['abc']", ".map(a, a.split('').join(a))", 6, errSize},
		{"['abc']", ".map(a, '%s%s'.format([a, a]))", 20, errSize},
		{"[lists.range(30 * 30)]", ".map(a, a.map(b, a))", 1, errSize},
		{"[lists.range(5000)]", ".all(a, a.all(b, [a] == [a]))", 1, errWork},
		{"lists.range(5000)", ".distinct()", 1, errWork},
		{"[1]", ".map(a, [a])", 40, errNesting},
		{"[1]", ".map(a, {a: a})", 11, errComputedMaps},
		{"optional.of(1)", ".optMap(a, a)", 40, errCopies},
	} {
		if err := Check(test.start + strings.Repeat(test.link, test.links)); !errors.Is(err, test.want) {
			t.Errorf("%s with %d of %s: got %v, want %v", test.start, test.links, test.link, err, test.want)
		}
	}
}

func TestGrowthIsFollowedThroughVariables(t *testing.T) {
	for link, want := range map[string]error{
		"[variables.OLD, variables.OLD]":                   errSize,
		"[?variables.?OLD, ?variables.?OLD]":               errSize,
		"[1, 2].map(variables, .variables.OLD)":            errSize,
		"{variables.OLD: variables.OLD}":                   errComputedMaps,
		"variables.OLD + [1]":                              nil,
		"[object].map(variables, [variables.OLD, object])": nil,
	} {
		var scope Scope
		_, err := scope.Declare("v0", "[1]")
		for i := 0; i < 30 && err == nil; i++ {
			_, err = scope.Declare(fmt.Sprint("v", i+1), strings.ReplaceAll(link, "OLD", fmt.Sprint("v", i)))
		}
		if !errors.Is(err, want) {
			t.Errorf("%s: got %v, want %v", link, err, want)
		}
	}
}

func TestAVariableCannotReadItself(t *testing.T) {
	for _, test := range []struct {
		earlier, name, expression string
		want                      error
	}{
		{"a", "b", "dyn(variables).b", errVariables},
		{"a", "a", "variables.a", errRedeclared},
		{"a__underscores__b", "a__b", "variables.a__underscores__b", errVariables},
	} {
		var scope Scope
		if _, err := scope.Declare(test.earlier, "1"); err != nil {
			t.Fatal(err)
		}
		if _, err := scope.Declare(test.name, test.expression); !errors.Is(err, test.want) {
			t.Errorf("%s: got %v, want %v", test.expression, err, test.want)
		}
	}
}
