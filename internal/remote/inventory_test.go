package remote

import (
	"fmt"
	"testing"

	"ccs/internal/fixture"
)

const (
	testID    = "11111111-1111-4111-8111-111111111111"
	packStart = testID + ".00001-abcdefg1.jsonl"
	headStart = testID + ".1799000000000.3.40.0123456789ab"
)

func TestACloudClientsCopyIsTracedToItsOriginal(t *testing.T) {
	suffixes := []string{
		"%s", " 2%s", " (1)%s", " (laptop's conflicted copy 2027-01-02)%s", ".sync-conflict-20270102-101010-ABCDEFG%s",
		"~20270102-101010%s", "%s.1a2b3c4d.partial",
	}
	for _, suffix := range suffixes {
		fixture.Equal(t, originalOf(packStart+fmt.Sprintf(suffix, ".zst")), "packs/"+packStart+".zst")
		fixture.Equal(t, originalOf(headStart+fmt.Sprintf(suffix, ".json")), "heads/"+headStart+".json")
	}
	for _, other := range []string{"notes.txt", "format-2-abc", "." + packStart + ".zst.icloud", testID + ".json"} {
		fixture.Equal(t, originalOf(other), "")
	}
}

func TestAHeadsNameIsReadOnlyAsItIsWritten(t *testing.T) {
	name, ok := parseHeadName(headStart + ".json")
	fixture.Equal(t, ok, true)
	fixture.Equal(t, name, headName{id: testID, lastActive: 1799000000000, generation: 3, size: 40, hash: "0123456789ab"})
	for _, other := range []string{headStart + " 2.json", headStart, testID + ".x.3.40.0123456789ab.json", "1.3.40.0123456789ab.json"} {
		_, ok := parseHeadName(other)
		fixture.Equal(t, ok, false)
	}
}

func TestAHeadComesAfterThoseThatItCoversWhateverItsTime(t *testing.T) {
	earlier := headName{generation: 1, lastActive: 2000}
	later := headName{generation: 2, lastActive: 1000}
	fixture.Equal(t, earlier.compare(later), -1)
}

func TestTheInventorySortsWhatIsOnARemote(t *testing.T) {
	pack := "packs/" + packStart + ".zst"
	copied := "packs/" + packStart + " 2.zst"
	inv := takeInventory(listing(fmt.Sprintf(
		"38;format-2-abc\n39;heads/%s.json\n10;%s\n90;%s\n5;packs/.part.mark.%s.zst\n1;wanted/%[4]s.zst\n3;holiday.jpg\n",
		headStart, pack, copied, packStart)))

	fixture.Equal(t, len(inv.heads[testID]), 0) // It is a byte short.
	fixture.Equal(t, inv.locate(pack, 90), copied)
	fixture.Equal(t, inv.isIntact(pack, 10), false)
	fixture.Equal(t, fmt.Sprint(inv.markers, len(inv.parts), inv.strangers), "[format-2-abc] 1 [holiday.jpg "+copied+"]")
}
