package rawjson_test

import (
	"encoding/json"
	"strings"
	"testing"

	. "ccs/internal/fixture"
	"ccs/internal/rawjson"
	"ccs/internal/text"
)

const sample = `{"a" : "x\"}\\", "b":{"c":[1, "]", {"d":"deep"}],"n":12} ,"e":null}`

func TestMembersGivesEachValueAsItStands(t *testing.T) {
	var members []string
	length := rawjson.Members(sample+`{"next":1}`, func(key string, v rawjson.Value) {
		members = append(members, key+"="+string(v))
	})
	Equal(t, length, len(sample))
	Equal(t, strings.Join(members, "|"), `a="x\"}\\"|b={"c":[1, "]", {"d":"deep"}],"n":12}|e=null`)
}

func TestATornObjectHasNoLength(t *testing.T) {
	for cut := range len(sample) {
		Equal(t, rawjson.Members(sample[:cut], func(string, rawjson.Value) {}), 0)
	}
}

func TestGetFollowsKeysOnlyAtTheirOwnLevel(t *testing.T) {
	for path, want := range map[string]rawjson.Value{"b.n": "12", "e": "null", "n": "", "a.b": "", "b.c.d": ""} {
		Equal(t, rawjson.Value(sample).Get(path), want)
	}
}

func TestItemsVisitsOnlyArrays(t *testing.T) {
	for value, want := range map[rawjson.Value]string{`[ 1 , "a,b",[2,3] ]`: `1|"a,b"|[2,3]`, "[]": "", `{"a":1}`: "", "": ""} {
		var items []string
		value.Items(func(item rawjson.Value) { items = append(items, string(item)) })
		Equal(t, strings.Join(items, "|"), want)
	}
}

func TestTextAndCountAreZeroForOtherValues(t *testing.T) {
	for value, want := range map[rawjson.Value]string{`"a\n\u00e9\/"`: "a\né/", `"\ud83d"`: "\ufffd", "12": "", `"`: ""} {
		Equal(t, value.Text(), want)
	}
	for value, want := range map[rawjson.Value]int64{"12": 12, "-1": 0, `"12"`: 0, "null": 0} {
		Equal(t, value.Count(), want)
	}
}

func TestTextsInOneScratchDoNotOverwriteEachOther(t *testing.T) {
	scratch := make([]byte, 0, 16)
	first := rawjson.Value(`"one\n"`).TextIn(&scratch)
	second := rawjson.Value(`"two\n"`).TextIn(&scratch)
	tooLong := rawjson.Value(`"three\n"`).TextIn(&scratch)
	Equal(t, first+second+tooLong, "one\ntwo\nthree\n")
}

func TestKeptTextOutlivesItsLine(t *testing.T) {
	line := []byte(`"before"`)
	value := rawjson.Value(text.View(line))
	copied := value.TextCopy()
	var stored string
	value.CopyTo(&stored)
	copy(line, `"after!"`)
	Equal(t, copied, "before")
	Equal(t, stored, "before")
}

func TestEachStringGivesTheNearestKeyAndThePlace(t *testing.T) {
	var found []string
	rawjson.Value(sample).EachString(func(key string, v rawjson.Value) {
		found = append(found, key+"="+v.Text())
		Equal(t, rawjson.OffsetIn(sample, v), strings.Index(sample, string(v)))
	})
	Equal(t, strings.Join(found, "|"), `a=x"}\|c=]|d=deep`)
}

func TestQuoteIsValidJSONAndLeavesHTMLAlone(t *testing.T) {
	const raw = "<a> & \"b\" \\ \n\x00é"
	var decoded string
	Must(t, json.Unmarshal([]byte(rawjson.Quote(raw)), &decoded))
	Equal(t, decoded, raw)
	Contains(t, rawjson.Quote(raw), "<a> &")
}
