package celsize

// extent estimates how large a value can be. Its numbers are floats so that they cannot wrap around.
type extent struct {
	// size counts the value's parts as if none were shared. A part is a list, a map, a scalar or ten characters.
	size float64
	// length counts the items of a list or a map, or the characters of a string.
	length float64
	// magnitude is the absolute value of a number.
	magnitude float64
	// nesting counts the levels of lists and maps.
	nesting int
	// item covers each item and each key. It is nil unless the expression itself built the list or the map.
	item *extent
}

const charactersPerPart = 10

var (
	scalar = extent{size: 1, length: 1, magnitude: 1}
	// input stands for whatever an expression reads from outside, such as object or self, and for each part of that.
	input = extent{size: 20, length: 4, magnitude: 4}
)

func text(characters float64) extent {
	return extent{size: 1 + characters/charactersPerPart, length: characters}
}

// collection returns a list or a map that holds the same item several times.
func collection(length float64, item extent) extent {
	return extent{size: 1 + length*item.size, length: length, nesting: item.nesting + 1, item: &item}
}

// literal returns a list or a map that holds each of the items once.
func literal(items ...extent) extent {
	e := collection(float64(len(items)), anyOf(items...))
	e.size = 1
	for _, item := range items {
		e.size += item.size
	}
	return e
}

// part returns an item, a key or a field of the value.
func (e extent) part() extent {
	if e.item == nil {
		return input
	}
	return *e.item
}

// anyOf returns an extent that covers each of the choices.
func anyOf(choices ...extent) extent {
	if len(choices) == 0 {
		return scalar
	}
	e := choices[0]
	for _, other := range choices[1:] {
		if e.item != nil || other.item != nil {
			e.item = new(anyOf(e.part(), other.part()))
		}
		e.size = max(e.size, other.size)
		e.length = max(e.length, other.length)
		e.magnitude = max(e.magnitude, other.magnitude)
		e.nesting = max(e.nesting, other.nesting)
	}
	return e
}

// sum returns the result of adding numbers, or of joining strings or lists.
func sum(terms ...extent) extent {
	e := anyOf(terms...)
	e.size, e.length, e.magnitude = 0, 0, 0
	for _, term := range terms {
		e.size += term.size
		e.length += term.length
		e.magnitude += term.magnitude
	}
	return e
}

// flattened returns a list in which the items that are lists have been replaced by their own items.
func (e extent) flattened() extent {
	item := e.part()
	e.length = min(e.size, e.length*max(1, item.length))
	if item.item != nil {
		e.item = new(anyOf(item, *item.item))
	}
	return e
}
