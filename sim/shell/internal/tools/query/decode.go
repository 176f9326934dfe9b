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

// decode parses the first value of text, which package json has already validated.
// Package json cannot do the decoding, because its maps lose the order of the keys.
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
		rest = strings.TrimLeft(text[1:], between)
		for rest[0] != ']' && rest[0] != '}' {
			value, rest = o.decode(rest)
			items = append(items, value)
			rest = strings.TrimLeft(rest, between)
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

// object builds an object from items, which alternate between keys and values.
func (o *Order) object(items []any) map[string]any {
	object := make(map[string]any, len(items)/2)
	keys := make([]string, 0, len(items)/2)
	for i := 0; i < len(items); i += 2 {
		key, _ := items[i].(string)
		object[key] = items[i+1]
		if len(object) > len(keys) { // The key is not a duplicate.
			keys = append(keys, key)
		}
	}
	o.remember(object, keys)
	return object
}
