package codec

import (
	"reflect"
	"testing"
)

func TestBoxes(t *testing.T) {
	c, err := For[Box]()
	if err != nil {
		t.Fatal(err)
	}
	boxes := []Box{{}, {[]int32{1, 2}}, {&struct{ inner Box }{Box{"text"}}}}
	data, err := c.Append(nil, boxes)
	if err != nil {
		t.Fatal(err)
	}
	if got := c.Decode(data); !reflect.DeepEqual(got, boxes) {
		t.Errorf("got %v", got)
	}
	if _, err := c.Append(nil, []Box{{t.Name}}); err == nil {
		t.Error("a function was encoded")
	}
}
