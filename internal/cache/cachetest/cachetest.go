// Package cachetest checks that a row's codec leaves no field out.
package cachetest

import (
	"fmt"
	"reflect"

	"ccs/internal/cache"
)

// RoundTrip gives every field of a T a value of its own, at any depth, then encodes and decodes it with encodeOrDecode.
// It returns an error that names the first field that did not come back.
func RoundTrip[T any](encodeOrDecode func(*T, *cache.Codec)) error {
	var original, decoded T
	new(filler).fill(reflect.ValueOf(&original).Elem())
	encoded := cache.Encode(func(c *cache.Codec) { encodeOrDecode(&original, c) })
	if err := cache.Decode(encoded, func(c *cache.Codec) { encodeOrDecode(&decoded, c) }); err != nil {
		return err
	}
	if reflect.DeepEqual(original, decoded) {
		return nil
	}
	path := firstDifference(reflect.ValueOf(&original).Elem(), reflect.ValueOf(&decoded).Elem())
	return fmt.Errorf("the codec of %T loses %s", original, path)
}

// filler numbers the values that it sets, so that two fields that share a place in the row are noticed too.
type filler struct{ count int }

func (f *filler) fill(v reflect.Value) {
	f.count++
	switch kind := v.Kind(); {
	case kind == reflect.Bool:
		v.SetBool(true)
	case kind == reflect.String:
		v.SetString(fmt.Sprint("text ", f.count))
	case v.CanInt():
		v.SetInt(int64(f.count))
	case v.CanUint():
		v.SetUint(uint64(f.count%255 + 1))
	case kind == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		f.fill(v.Elem())
	case kind == reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 2, 2))
		f.fill(v.Index(0))
		f.fill(v.Index(1))
	case kind == reflect.Map:
		v.Set(reflect.MakeMap(v.Type()))
		for range 2 {
			key := f.newValue(v.Type().Key())
			v.SetMapIndex(key, f.newValue(v.Type().Elem()))
		}
	case kind == reflect.Struct:
		for i := range v.NumField() {
			f.fill(field(v, i))
		}
	default:
		panic("cachetest cannot fill a " + v.Type().String())
	}
}

func (f *filler) newValue(t reflect.Type) reflect.Value {
	v := reflect.New(t).Elem()
	f.fill(v)
	return v
}

// field gives access to a struct's field, even an unexported one.
func field(v reflect.Value, i int) reflect.Value {
	return reflect.NewAt(v.Field(i).Type(), v.Field(i).Addr().UnsafePointer()).Elem()
}

// firstDifference returns the path, such as ".facts.Branch", of the first field in which two values differ.
func firstDifference(a, b reflect.Value) string {
	if a.Kind() != reflect.Struct {
		return ""
	}
	for i := range a.NumField() {
		if !reflect.DeepEqual(field(a, i).Interface(), field(b, i).Interface()) {
			return "." + a.Type().Field(i).Name + firstDifference(field(a, i), field(b, i))
		}
	}
	return ""
}
