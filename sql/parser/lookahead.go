package parser

import "slices"

func oneOf(word string, words ...string) bool {
	return slices.Contains(words, word)
}

// matchParentheses pairs the parentheses and marks those that hold a query. With that, one
// look tells ((SELECT 1) + 1) from ((SELECT 1) UNION (SELECT 2)), however deep they nest.
func (p *parser) matchParentheses() {
	var closers []int
	for i := len(p.tokens) - 1; i >= 0; i-- {
		switch t := &p.tokens[i]; t.word {
		case ")":
			closers = append(closers, i)
		case "(":
			t.closer = len(p.tokens) - 1
			if last := len(closers) - 1; last >= 0 {
				t.closer, closers = closers[last], closers[:last]
			}
			if inner := p.token(i + 1); inner.word == "(" {
				t.opensQuery = inner.opensQuery && p.continuesQuery(inner.closer+1)
			} else {
				t.opensQuery = p.startsQuery(i + 1)
			}
		}
	}
}

// afterParentheses returns the token after the parentheses that open at the cursor.
func (p *parser) afterParentheses() *token {
	return p.token(p.peek(0).closer + 1)
}

// startsQuery reports whether the token at index starts a query, and is not a name such as values.
func (p *parser) startsQuery(index int) bool {
	first, second := p.token(index), p.token(index+1)
	operand := p.startsOperand(index+1) && !oneOf(second.word, "AND", "OR", "IS", "IN", "BETWEEN", "LIKE", "DIV")
	switch first.word {
	case "(":
		return first.opensQuery
	case "SELECT":
		return p.startsOperand(index+1) || oneOf(second.word, "*", "/*+") || p.opts.Postgres && second.word == "FROM"
	case "VALUES":
		return operand && !p.startsClause(index+1) && (second.word != "+" || p.token(index+2).kind == tokenNumber)
	case "WITH", "TABLE":
		return operand && second.isName()
	case "FROM":
		return operand && (second.kind != tokenSymbol || second.word == "(")
	}
	return false
}

// continuesQuery reports whether the token at index, after a query in parentheses, keeps it a query.
func (p *parser) continuesQuery(index int) bool {
	word := p.token(index).word
	return oneOf(word, ")", "|>") || p.startsClause(index) &&
		oneOf(word, "UNION", "EXCEPT", "MINUS", "INTERSECT", "ORDER", "SORT", "CLUSTER", "DISTRIBUTE", "LIMIT", "OFFSET", "FETCH")
}

// startsOperand reports whether an expression can start at index.
func (p *parser) startsOperand(index int) bool {
	switch t := p.token(index); t.kind {
	case tokenWord:
		return t.word != "FROM" && t.word != "AS"
	case tokenSymbol:
		return oneOf(t.word, "(", "-", "+", "~", "!", ":", "?") || p.opts.Postgres && t.word == "@"
	default:
		return t.kind != tokenEnd
	}
}

// startsClause reports whether the word at index starts a clause, and so is not an alias.
func (p *parser) startsClause(index int) bool {
	next := p.token(index + 1)
	switch p.token(index).word {
	case "FROM", "WHERE", "HAVING", "QUALIFY", "LIMIT", "OFFSET", "UNION", "EXCEPT", "MINUS", "INTERSECT":
		return next.kind != tokenEnd && !oneOf(next.word, ")", ",", "|>")
	case "GROUP", "ORDER", "SORT", "CLUSTER", "DISTRIBUTE":
		return next.word == "BY"
	case "WINDOW":
		return next.isName() && p.token(index+2).word == "AS"
	case "FETCH":
		return p.opts.Postgres && oneOf(next.word, "FIRST", "NEXT")
	case "LATERAL":
		return next.word == "VIEW"
	case "PIVOT", "TABLESAMPLE":
		return next.word == "("
	case "UNPIVOT":
		return oneOf(next.word, "(", "INCLUDE", "EXCLUDE")
	case "SELECT":
		return p.startsQuery(index)
	case "INSERT":
		return oneOf(next.word, "INTO", "OVERWRITE")
	}
	return false
}

// atFinalWord reports whether the next word ends a select item. It is then an alias, even if it is LIKE or DIV.
func (p *parser) atFinalWord() bool {
	next := p.peek(1)
	return p.peek(0).kind == tokenWord && (next.kind == tokenEnd || oneOf(next.word, ",", ")", "FROM"))
}

// atColumnAlias reports whether the next token is a column's alias without AS.
func (p *parser) atColumnAlias() bool {
	if !p.peek(0).isName() {
		return false
	}
	return !p.startsClause(p.cursor) || p.peek(1).word == "FROM" && oneOf(p.peek(0).word, "LIMIT", "OFFSET", "QUALIFY")
}

// atTableName reports whether the next token is a name that can be a table's alias.
func (p *parser) atTableName() bool {
	return p.peek(0).isName() && !oneOf(p.peek(0).word, "ANTI", "CROSS", "EXCEPT", "FULL", "INNER", "INTERSECT",
		"JOIN", "LATERAL", "LEFT", "MINUS", "NATURAL", "ON", "RIGHT", "SEMI", "UNION", "USING")
}
