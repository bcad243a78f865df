package main

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path/filepath"
	"strings"
)

// A signature is a Go twin's declaration and the stack frame that goes with it.
type signature struct {
	name    string
	decl    string // parameters and results, as Go source
	params  []string
	returns bool
	offsets map[string]int // of each parameter and result
	size    int
}

// readSignatures returns the signatures of the functions in dir, by name.
func readSignatures(dir string) (map[string]signature, error) {
	paths, err := filepath.Glob(filepath.Join(dir, "*.go"))
	if err != nil {
		return nil, err
	}
	found := map[string]signature{}
	for _, path := range paths {
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, 0)
		if err != nil {
			return nil, err
		}
		for _, decl := range file.Decls {
			if f, ok := decl.(*ast.FuncDecl); ok && f.Recv == nil {
				found[f.Name.Name] = newSignature(f)
			}
		}
	}
	return found, nil
}

func newSignature(f *ast.FuncDecl) signature {
	s := signature{
		name:    f.Name.Name,
		decl:    strings.TrimPrefix(types.ExprString(f.Type), "func"),
		returns: f.Type.Results != nil,
		offsets: map[string]int{},
	}
	s.params = s.place(f.Type.Params)
	if s.returns {
		s.place(f.Type.Results)
	}
	return s
}

// place lays fields out on the stack. Each is a slice or one word.
func (s *signature) place(fields *ast.FieldList) (names []string) {
	for _, field := range fields.List {
		size := 8
		if _, ok := field.Type.(*ast.ArrayType); ok {
			size = 24
		}
		for _, name := range field.Names {
			names = append(names, name.Name)
			s.offsets[name.Name] = s.size
			s.size += size
		}
	}
	return names
}

// dispatch returns the methods of Set for one architecture.
func dispatch(twins map[string]signature, arch, constraint string) string {
	text := "//go:build " + constraint + "\n\npackage asm\n"
	for _, r := range routines {
		s := twins[r.name]
		call := func(suffix string) string {
			expr := s.name + suffix + "(" + strings.Join(s.params, ", ") + ")\n"
			if s.returns {
				return "return " + expr
			}
			return expr
		}
		var cases, stubs string
		for _, t := range targets {
			if t.arch == arch {
				cases += "case " + t.name + ":\n" + call(t.name)
				stubs += "\n//go:noescape\nfunc " + s.name + t.name + s.decl + "\n"
			}
		}
		body := call("")
		if cases != "" {
			body = "switch s {\n" + cases + "default:\n" + body + "}\n"
		}
		method := strings.ToUpper(s.name[:1]) + s.name[1:]
		text += fmt.Sprintf("\n// %s runs the kernel %s.\nfunc (s Set) %[1]s%[3]s {\n%s}\n%s", method, s.name, s.decl, body, stubs)
	}
	return text
}

func shapes() string {
	const row = "%s: {Lanes: %d, TileRows: %d, TileCols: %d, DotRows: %d, DotCols: %d},\n"
	text := "package asm\n\nvar shapes = [...]Shape{\n" + fmt.Sprintf(row, "Go", 1, 8, 8, 4, 8)
	for _, t := range targets {
		text += fmt.Sprintf(row, t.name, t.lanes, t.tileRows, t.tileWidth*t.lanes, t.dotRows, t.dotCols)
	}
	return text + "}\n"
}
