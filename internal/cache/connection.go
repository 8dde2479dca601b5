package cache

import (
	"context"
	"errors"
	"fmt"

	"github.com/ncruces/go-sqlite3"
)

const sqliteMemoryLimit = 2 << 30

// connection is an open database. Every call into SQLite goes through it.
//
// SQLite is translated to Go, so a bad read of a damaged page is a panic. Such a panic is caught right
// around the call, and nowhere else: a panic in ccs's own code is a bug, and must surface with its stack.
type connection struct {
	conn       *sqlite3.Conn
	statements map[string]*sqlite3.Stmt
	// crash is set once SQLite has panicked. Its state is then unknown, and it is not called again.
	crash error
}

func connect(address string) (*connection, error) {
	c := &connection{statements: map[string]*sqlite3.Stmt{}}
	err := c.call(func() (err error) {
		c.conn, err = sqlite3.OpenContext(sqlite3.WithMaxMemory(context.Background(), sqliteMemoryLimit), address)
		return err
	})
	return c, err
}

// noteCrash is deferred by a function that calls only SQLite.
func (c *connection) noteCrash() {
	if cause := recover(); cause != nil {
		c.crash = fmt.Errorf("%w: %v", ErrDamaged, cause)
	}
}

// call runs a function that calls only SQLite, and turns its panic into ErrDamaged.
func (c *connection) call(useSQLite func() error) (err error) {
	if c.crash == nil {
		func() {
			defer c.noteCrash()
			err = useSQLite()
		}()
	}
	if c.crash != nil {
		return c.crash
	}
	return err
}

// run runs statements that have no arguments.
func (c *connection) run(sql string) error {
	return c.call(func() error { return c.conn.Exec(sql) })
}

func (c *connection) close() {
	// An error here loses only rows that can be made again.
	_ = c.call(func() error {
		for _, statement := range c.statements {
			_ = statement.Close()
		}
		return c.conn.Close()
	})
}

func (c *connection) query(sql string, visit func(Row) error, args []any) error {
	statement, err := c.prepare(sql)
	if err != nil {
		return err
	}
	for i, arg := range args {
		if err := c.bind(statement, i+1, arg); err != nil {
			return err
		}
	}
	for err == nil && c.step(statement) {
		err = visit(Row{connection: c, statement: statement})
	}
	// Reset returns the error that ended the steps, if one did.
	resetErr := c.call(statement.Reset)
	return errors.Join(err, resetErr)
}

// prepare compiles each statement once.
func (c *connection) prepare(sql string) (*sqlite3.Stmt, error) {
	statement := c.statements[sql]
	if statement != nil {
		return statement, nil
	}
	err := c.call(func() (err error) {
		statement, _, err = c.conn.Prepare(sql)
		return err
	})
	if err == nil {
		c.statements[sql] = statement
	}
	return statement, err
}

func (c *connection) bind(statement *sqlite3.Stmt, position int, arg any) error {
	switch arg := arg.(type) {
	case string:
		return c.call(func() error { return statement.BindText(position, arg) })
	case []byte:
		return c.call(func() error { return statement.BindBlob(position, arg) })
	case int64:
		return c.call(func() error { return statement.BindInt64(position, arg) })
	}
	return fmt.Errorf("a statement cannot take an argument of type %T", arg)
}

// step moves to the next row, and reports whether there is one.
func (c *connection) step(statement *sqlite3.Stmt) bool {
	defer c.noteCrash()
	return c.crash == nil && statement.Step()
}

// Row is one row of a result. It is only valid during the visit. Columns count from 0.
type Row struct {
	connection *connection
	statement  *sqlite3.Stmt
}

// Int returns a column's number.
func (r Row) Int(column int) int64 {
	defer r.connection.noteCrash()
	return r.statement.ColumnInt64(column)
}

// Bytes returns a column's text or blob without copying it. It is only valid during the visit.
func (r Row) Bytes(column int) []byte {
	defer r.connection.noteCrash()
	return r.statement.ColumnRawBlob(column)
}

// Text returns a copy of a column's text.
func (r Row) Text(column int) string { return string(r.Bytes(column)) }

// Decode decodes a column that holds the result of Encode.
func (r Row) Decode(column int, encodeOrDecode func(*Codec)) error {
	return Decode(r.Bytes(column), encodeOrDecode)
}
