package star

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	starjson "go.starlark.net/lib/json"
	"go.starlark.net/starlark"
	"go.starlark.net/starlarkstruct"

	"oplab/sim/shell/internal/link"
)

// maxArguments bounds one call, in bytes of JSON, as the API server bounds a request.
const maxArguments = 3 << 20

// api provides the functions that a script can call. Objects are dicts, and are sent to the host as JSON.
type api struct {
	ctx  context.Context
	host link.Host
}

func (a api) globals(namespace string) starlark.StringDict {
	return starlark.StringDict{
		"namespace": starlark.String(namespace),
		"get":       a.function("get", "kind", "name", "namespace??"),
		"list":      orList(a.function("list", "kind", "namespace??", "labels??")),
		"apply":     a.function("apply", "object"),
		"delete":    a.function("delete", "object"),
		"status":    a.function("status", "object", "status"),
		"finalizer": a.function("finalizer", "object", "name", "present?"),
		"owner":     starlark.NewBuiltin("owner", owner),
		"requeue":   a.function("requeue", "seconds"),
		"log":       starlark.Universe["print"],
		"want":      a.function("want", "text"),
		"see":       a.function("see", "text"),
		"do":        a.function("do", "text"),
		"json":      starjson.Module,
		"airline": &starlarkstruct.Module{Name: "airline", Members: starlark.StringDict{
			"book":   a.function("airline.book", "text", "key??"),
			"find":   a.function("airline.find", "key"),
			"cancel": a.function("airline.cancel", "key"),
		}},
	}
}

// types holds the type of each parameter that is not a string.
var types = map[string]string{"object": "dict", "status": "dict", "labels": "dict", "present": "bool", "seconds": "int"}

// function returns a builtin that the host answers.
// A parameter that ends in ? is optional. A parameter that ends in ?? may also be None.
func (a api) function(name string, params ...string) *starlark.Builtin {
	return starlark.NewBuiltin(name, func(
		thread *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, named []starlark.Tuple,
	) (starlark.Value, error) {
		values := make([]starlark.Value, len(params))
		var pairs []any
		for i, param := range params {
			pairs = append(pairs, param, &values[i])
		}
		if err := starlark.UnpackArgs(name, args, named, pairs...); err != nil {
			return nil, err
		}
		given := map[string]any{}
		for i, value := range values {
			param := strings.TrimRight(params[i], "?")
			if value == nil {
				continue
			}
			encoded, err := encode(thread, param, value)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", name, err)
			}
			given[param] = encoded
		}
		answer, err := a.ask(thread, name, given)
		if err == nil && (name == "status" || name == "finalizer") {
			return starlark.None, refresh(values[0].(*starlark.Dict), answer)
		}
		return answer, err
	})
}

func encode(thread *starlark.Thread, param string, value starlark.Value) (json.RawMessage, error) {
	wanted, special := types[param]
	if _, isText := value.(starlark.String); param == "text" && !isText {
		value = starlark.String(value.String())
	}
	if !special {
		wanted = "string"
	}
	if value.Type() != wanted {
		return nil, fmt.Errorf("for parameter %s: got %s, want %s", param, value.Type(), wanted)
	}
	text, err := starlark.Call(thread, starjson.Module.Members["encode"], starlark.Tuple{value}, nil)
	if err != nil {
		return nil, err
	}
	return json.RawMessage(text.(starlark.String)), nil
}

func (a api) ask(thread *starlark.Thread, function string, arguments map[string]any) (starlark.Value, error) {
	arguments["function"] = function
	arguments["line"] = lineOf(thread.CallStack())
	data, err := json.Marshal(arguments)
	if len(data) > maxArguments {
		err = fmt.Errorf("%s: its arguments are larger than %d MiB", function, maxArguments>>20)
	}
	if err != nil {
		return nil, err
	}
	reply := a.host(a.ctx, link.Request{Op: link.Call, Name: function, Data: data})
	if err := reply.Err(); err != nil {
		return nil, err
	}
	return starlark.Call(thread, starjson.Module.Members["decode"], starlark.Tuple{starlark.String(reply.Data)}, nil)
}

// refresh copies the server's response into the script's own dict, as controller-runtime does,
// so that the script's next write does not fail with a conflict.
func refresh(object *starlark.Dict, answer starlark.Value) error {
	stored, isObject := answer.(*starlark.Dict)
	if !isObject {
		return nil
	}
	err := object.Clear()
	for _, item := range stored.Items() {
		if err == nil {
			err = object.SetKey(item[0], item[1])
		}
	}
	return err
}

// orList keeps Starlark's own list function working. That function takes no string, so the two cannot be confused.
func orList(ours *starlark.Builtin) *starlark.Builtin {
	return starlark.NewBuiltin("list", func(
		thread *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, named []starlark.Tuple,
	) (starlark.Value, error) {
		if len(named) == 0 && (len(args) == 0 || args[0].Type() != "string") {
			return starlark.Call(thread, starlark.Universe["list"], args, nil)
		}
		return starlark.Call(thread, ours, args, named)
	})
}

// owner makes parent the controller of child, and returns child.
func owner(
	_ *starlark.Thread,
	_ *starlark.Builtin,
	args starlark.Tuple,
	named []starlark.Tuple,
) (starlark.Value, error) {
	var child, parent *starlark.Dict
	if err := starlark.UnpackArgs("owner", args, named, "child", &child, "parent", &parent); err != nil {
		return nil, err
	}
	metadata, hasMetadata := field(child, "metadata").(*starlark.Dict)
	uid := field(parent, "metadata", "uid")
	if !hasMetadata || uid == starlark.None {
		return nil, fmt.Errorf("owner: the child needs metadata, and the parent must be an object from get or list")
	}
	reference := starlark.NewDict(6)
	for _, item := range []struct {
		key   starlark.String
		value starlark.Value
	}{
		{"apiVersion", field(parent, "apiVersion")},
		{"kind", field(parent, "kind")},
		{"name", field(parent, "metadata", "name")},
		{"uid", uid},
		{"controller", starlark.True},
		{"blockOwnerDeletion", starlark.True},
	} {
		_ = reference.SetKey(item.key, item.value) // This fails only on a frozen dict.
	}
	return child, metadata.SetKey(starlark.String("ownerReferences"), starlark.NewList([]starlark.Value{reference}))
}

// field follows a path of keys. It returns None if the path does not exist.
func field(value starlark.Value, path ...starlark.String) starlark.Value {
	for _, key := range path {
		dict, isDict := value.(*starlark.Dict)
		if !isDict {
			return starlark.None
		}
		value, _, _ = dict.Get(key) // A missing key gives None.
	}
	return value
}
