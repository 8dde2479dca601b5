package cache

import (
	"errors"

	"github.com/ncruces/go-sqlite3"
)

var (
	// ErrDamaged reports content that ccs did not write. Store.Use answers it by starting a new database.
	ErrDamaged = errors.New("the cache is damaged")
	// ErrOutdated has Store.Use start a new database too, although nothing is damaged.
	ErrOutdated = errors.New("the cache is out of date")
)

// isCacheFailure tells a failure of the database from one of the work that used it.
func isCacheFailure(err error) bool {
	var failure *sqlite3.Error
	var encodeOrDecode sqlite3.ErrorCode
	var extendedCode sqlite3.ExtendedErrorCode
	fromSQLite := errors.As(err, &failure) || errors.As(err, &encodeOrDecode) || errors.As(err, &extendedCode)
	return fromSQLite || errors.Is(err, ErrDamaged) || errors.Is(err, ErrOutdated)
}
