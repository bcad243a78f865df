module github.com/natgrad/natgrad/internal/asm/gen

go 1.24.0
