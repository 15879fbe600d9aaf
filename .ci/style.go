//go:build ignore

// Style reports the packed code that golangci-lint has no linter for: go run .ci/style.go FOLDER...
package main

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"log"
	"os"
	"path/filepath"
	"strings"
)

func main() {
	var findings int
	for _, folder := range os.Args[1:] {
		err := filepath.WalkDir(folder, func(path string, _ fs.DirEntry, err error) error {
			if err == nil && strings.HasSuffix(path, ".go") {
				findings += checkFile(path)
			}
			return err
		})
		if err != nil {
			log.Fatal(err)
		}
	}
	if findings > 0 {
		os.Exit(1)
	}
}

func checkFile(path string) (findings int) {
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, path, nil, parser.ParseComments)
	if err != nil {
		log.Fatal(err)
	}
	if ast.IsGenerated(file) {
		return 0
	}
	// In a test, a failed call and a wrong result are one case: the test fails.
	isTest := strings.HasSuffix(path, "_test.go")
	for node := range ast.Preorder(file) {
		var message string
		switch {
		case assignsInCondition(node):
			message = "an assignment is hidden in a condition: give it a line of its own"
		case mergesErrorCheck(node) && !isTest:
			message = "an error check is merged with another case: check the error first"
		default:
			continue
		}
		fmt.Printf("%s: %s\n", files.Position(node.Pos()), message)
		findings++
	}
	return findings
}

// assignsInCondition allows a declaration, whose names end with the statement.
func assignsInCondition(node ast.Node) bool {
	var init ast.Stmt
	switch node := node.(type) {
	case *ast.IfStmt:
		init = node.Init
	case *ast.SwitchStmt:
		init = node.Init
	}
	assignment, assigns := init.(*ast.AssignStmt)
	return init != nil && (!assigns || assignment.Tok != token.DEFINE)
}

func mergesErrorCheck(node ast.Node) bool {
	isCheck := func(side ast.Expr) bool { return types.ExprString(side) == "err != nil" }
	switch node := node.(type) {
	case *ast.BinaryExpr:
		return node.Op == token.LOR && (isCheck(node.X) || isCheck(node.Y))
	case *ast.CaseClause:
		return len(node.List) > 1 && isCheck(node.List[0])
	}
	return false
}
