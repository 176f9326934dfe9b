package query

import (
	"encoding/json"
	"io"
	"strings"
)

// JSONReader returns a function that gives each value of a stream as it arrives, and then io.EOF.
func (o *Order) JSONReader(in io.Reader) func() (any, error) {
	decoder := json.NewDecoder(in)
	return func() (any, error) {
		var text json.RawMessage
		if err := decoder.Decode(&text); err != nil {
			return nil, err
		}
		value, _ := o.decode(string(text))
		return value, nil
	}
}

// ParseJSON reads a text that holds one value.
func (o *Order) ParseJSON(text string) (any, error) {
	if err := json.Unmarshal([]byte(text), new(json.RawMessage)); err != nil {
		return nil, err
	}
	value, _ := o.decode(text)
	return value, nil
}

// decode takes a value from text that package json has found valid. That package's maps would lose the keys' order.
func (o *Order) decode(text string) (value any, rest string) {
	const between = " \t\r\n,:"
	switch text = strings.TrimLeft(text, between); text[0] {
	case 'n':
		return nil, text[len("null"):]
	case 't':
		return true, text[len("true"):]
	case 'f':
		return false, text[len("false"):]
	case '"':
		return decodeString(text)
	case '[', '{':
		items := []any{}
		for rest = strings.TrimLeft(text[1:], between); rest[0] != ']' && rest[0] != '}'; rest = strings.TrimLeft(rest, between) {
			value, rest = o.decode(rest)
			items = append(items, value)
		}
		if text[0] == '{' {
			return o.object(items), rest[1:]
		}
		return items, rest[1:]
	}
	rest = strings.TrimLeft(text, "+-.0123456789eE")
	return json.Number(text[:len(text)-len(rest)]), rest
}

func decodeString(text string) (value, rest string) {
	end, escaped := 1, false
	for ; text[end] != '"'; end++ {
		if text[end] == '\\' {
			end, escaped = end+1, true
		}
	}
	if !escaped {
		return text[1:end], text[end+1:]
	}
	var unescaped string
	_ = json.Unmarshal([]byte(text[:end+1]), &unescaped)
	return unescaped, text[end+1:]
}

// object makes an object of keys and values in turn.
func (o *Order) object(items []any) map[string]any {
	object, keys := make(map[string]any, len(items)/2), make([]string, 0, len(items)/2)
	for i := 0; i < len(items); i += 2 {
		key, _ := items[i].(string)
		if object[key] = items[i+1]; len(object) > len(keys) {
			keys = append(keys, key)
		}
	}
	o.remember(object, keys)
	return object
}
