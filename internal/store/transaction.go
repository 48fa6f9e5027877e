package store

import (
	"context"
	"database/sql"
	"encoding/json/v2"
	"errors"
	"fmt"
	"iter"
)

// transaction runs statements until one fails. After that every method does nothing, and runTransaction returns the
// error, so callers need not check each statement.
type transaction struct {
	// ctx is checked between statements. Passing it to the driver would start a goroutine for each of them.
	ctx        context.Context
	tx         *sql.Tx
	statements map[string]*sql.Stmt
	err        error
}

// scanFunc copies the columns of the current row to destinations.
type scanFunc func(destinations ...any)

func runTransaction(ctx context.Context, pool *sql.DB, run func(*transaction)) error {
	tx, err := pool.Begin()
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // it fails after a commit
	t := &transaction{ctx: ctx, tx: tx, statements: map[string]*sql.Stmt{}}
	run(t)
	if t.err != nil {
		return t.err
	}
	return tx.Commit()
}

// fail records err, unless it is nil or an error is recorded already. It reports whether the transaction has failed.
func (t *transaction) fail(err error) bool {
	if t.err == nil {
		t.err = err
	}
	return t.err != nil
}

// prepare returns nil if the transaction has failed.
func (t *transaction) prepare(query string) *sql.Stmt {
	if t.fail(t.ctx.Err()) {
		return nil
	}
	statement, ok := t.statements[query]
	if !ok {
		var err error
		statement, err = t.tx.Prepare(query)
		t.fail(err)
		t.statements[query] = statement
	}
	return statement
}

// exec returns the number of rows that query changed.
func (t *transaction) exec(query string, args ...any) int64 {
	statement := t.prepare(query)
	if statement == nil {
		return 0
	}
	result, err := statement.Exec(args...)
	if t.fail(err) {
		return 0
	}
	rowCount, err := result.RowsAffected()
	t.fail(err)
	return rowCount
}

// query yields once for each row. The loop body must not run the same query.
func (t *transaction) query(query string, args ...any) iter.Seq[scanFunc] {
	return func(yield func(scanFunc) bool) {
		statement := t.prepare(query)
		if statement == nil {
			return
		}
		rows, err := statement.Query(args...)
		if t.fail(err) {
			return
		}
		scan := func(destinations ...any) { t.failIfDamaged(rows.Scan(destinations...)) }
		hasConsumer := true
		for hasConsumer && t.err == nil && rows.Next() {
			hasConsumer = yield(scan)
		}
		t.fail(errors.Join(rows.Err(), rows.Close()))
	}
}

// queryInt returns the first column of the first row, or 0 if there is no row or the value is NULL.
func (t *transaction) queryInt(query string, args ...any) int64 {
	var value sql.NullInt64
	for scan := range t.query(query, args...) {
		scan(&value)
		break
	}
	return value.Int64
}

// failIfDamaged records a failure to decode a stored value.
func (t *transaction) failIfDamaged(err error) {
	if err != nil {
		t.fail(fmt.Errorf("%w: %w", errDamaged, err))
	}
}

func encodeList[Item any](t *transaction, items []Item) string {
	text, err := json.Marshal(items)
	t.fail(err)
	return string(text)
}

func decodeList[Item any](t *transaction, text string) (items []Item) {
	t.failIfDamaged(json.Unmarshal([]byte(text), &items))
	return items
}

// nullIfZero returns the SQL value of an optional column.
func nullIfZero[Value string | int64](value Value) any {
	var zero Value
	if value == zero {
		return nil
	}
	return value
}
