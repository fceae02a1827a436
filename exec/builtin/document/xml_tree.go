package document

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/antchfx/xpath"

	"github.com/gosql/gosql/internal/jsontext"
)

// An xmlNode is a part of an XML document.
type xmlNode struct {
	kind xpath.NodeType
	// name is as written, with any prefix, and text is that of an attribute, a comment or text.
	name, text           string
	attributes, children []*xmlNode
	parent               *xmlNode
	// place is the position among the parent's attributes or children, and id that in the document.
	place, id int
	// inner is the source between an element's tags.
	inner []byte
}

// An xmlParser builds the tree of one document after another in the same nodes.
type xmlParser struct {
	nodes []*xmlNode
	used  int
}

// node returns a node with no relatives, which keeps the room that it had for them.
func (p *xmlParser) node(kind xpath.NodeType, name, text string) *xmlNode {
	if p.used == len(p.nodes) {
		p.nodes = append(p.nodes, new(xmlNode))
	}
	n := p.nodes[p.used]
	*n = xmlNode{kind: kind, name: name, text: text, id: p.used, attributes: n.attributes[:0], children: n.children[:0]}
	p.used++
	return n
}

// adopt appends child to list, which is the attributes or the children of n.
func (n *xmlNode) adopt(list *[]*xmlNode, child *xmlNode) *xmlNode {
	child.parent, child.place = n, len(*list)
	*list = append(*list, child)
	return child
}

// parse returns the root of a document, whose children include one element. It is good until the next call.
// It fetches nothing that the document refers to, and expands only XML's own entities.
func (p *xmlParser) parse(source []byte) (*xmlNode, error) {
	decoder := xml.NewDecoder(bytes.NewReader(source))
	decoder.CharsetReader = func(_ string, text io.Reader) (io.Reader, error) { return text, nil } // a string is UTF-8 already
	p.used = 0
	root := p.node(xpath.RootNode, "", "")
	open := root
	starts := make([]int64, 0, 16)
	for {
		before := decoder.InputOffset()
		token, err := decoder.RawToken()
		if errors.Is(err, io.EOF) && open == root && root.element() != nil {
			return root, nil
		}
		if errors.Is(err, io.EOF) {
			return nil, errors.New("it ends before its root element does")
		}
		if err != nil {
			return nil, err
		}
		switch token := token.(type) {
		case xml.StartElement:
			if open == root && root.element() != nil {
				return nil, errors.New("it has a second root element")
			}
			starts = append(starts, decoder.InputOffset())
			if len(starts) > jsontext.MaxDepth {
				return nil, fmt.Errorf("elements nest past the limit of %d levels", jsontext.MaxDepth)
			}
			open = open.adopt(&open.children, p.node(xpath.ElementNode, fullName(token.Name), ""))
			for _, attribute := range token.Attr {
				open.adopt(&open.attributes, p.node(xpath.AttributeNode, fullName(attribute.Name), attribute.Value))
			}
		case xml.EndElement:
			if open.name != fullName(token.Name) {
				return nil, fmt.Errorf("</%s> does not close the open element", fullName(token.Name))
			}
			open.inner = source[starts[len(starts)-1]:before]
			open, starts = open.parent, starts[:len(starts)-1]
		case xml.CharData:
			if open != root {
				open.adopt(&open.children, p.node(xpath.TextNode, "", string(token)))
			} else if len(bytes.TrimSpace(token)) > 0 {
				return nil, errors.New("it has text outside its root element")
			}
		case xml.Comment:
			open.adopt(&open.children, p.node(xpath.CommentNode, "", string(token)))
		}
	}
}

func fullName(name xml.Name) string {
	if name.Space == "" {
		return name.Local
	}
	return name.Space + ":" + name.Local
}

// element returns the first child that is an element, or nil.
func (n *xmlNode) element() *xmlNode {
	for _, child := range n.children {
		if child.kind == xpath.ElementNode {
			return child
		}
	}
	return nil
}

// content returns all the text within n.
func (n *xmlNode) content() string {
	if len(n.children) == 0 {
		return n.text
	}
	if len(n.children) == 1 && n.children[0].kind == xpath.TextNode {
		return n.children[0].text
	}
	var all strings.Builder
	n.writeContent(&all)
	return all.String()
}

func (n *xmlNode) writeContent(all *strings.Builder) {
	if n.kind == xpath.TextNode {
		all.WriteString(n.text)
	}
	for _, child := range n.children {
		child.writeContent(all)
	}
}

// A navigator is an [xpath.NodeNavigator].
type navigator struct {
	at *xmlNode
}

func (n *navigator) NodeType() xpath.NodeType { return n.at.kind }

func (n *navigator) Identity() uint64 { return uint64(n.at.id) }

// LocalName drops any prefix: as in Spark, paths ignore namespaces.
func (n *navigator) LocalName() string { return n.at.name[strings.IndexByte(n.at.name, ':')+1:] }

func (n *navigator) Prefix() string { return "" }

func (n *navigator) Value() string { return n.at.content() }

func (n *navigator) Copy() xpath.NodeNavigator { return &navigator{n.at} }

func (n *navigator) MoveToRoot() {
	for n.at.parent != nil {
		n.at = n.at.parent
	}
}

func (n *navigator) MoveToParent() bool {
	if n.at.parent == nil {
		return false
	}
	n.at = n.at.parent
	return true
}

func (n *navigator) moveAmong(nodes []*xmlNode, place int) bool {
	if place < 0 || place >= len(nodes) {
		return false
	}
	n.at = nodes[place]
	return true
}

func (n *navigator) MoveToNextAttribute() bool {
	if n.at.kind == xpath.AttributeNode {
		return n.moveAmong(n.at.parent.attributes, n.at.place+1)
	}
	return n.moveAmong(n.at.attributes, 0)
}

func (n *navigator) MoveToChild() bool { return n.moveAmong(n.at.children, 0) }

func (n *navigator) moveToSibling(place int) bool {
	return n.at.parent != nil && n.at.kind != xpath.AttributeNode && place != n.at.place && n.moveAmong(n.at.parent.children, place)
}

func (n *navigator) MoveToFirst() bool { return n.moveToSibling(0) }

func (n *navigator) MoveToNext() bool { return n.moveToSibling(n.at.place + 1) }

func (n *navigator) MoveToPrevious() bool { return n.moveToSibling(n.at.place - 1) }

func (n *navigator) MoveTo(other xpath.NodeNavigator) bool {
	n.at = other.(*navigator).at
	return true
}
