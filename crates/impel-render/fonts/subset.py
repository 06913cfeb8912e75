"""Cut Inter Medium (https://rsms.me/inter, 4.0) down to the font that pictures embed.

Usage, with fonttools installed: python subset.py Inter-Medium.otf
"""

import sys
from pathlib import Path

from fontTools import subset, ttLib  # type: ignore

# Latin, Greek and Cyrillic; punctuation, scripts and letterlike symbols; arrows and mathematics.
KEPT = "20-7e,a0-17f,218-21b,391-3c9,3d5,400-45f,490-491,2010-2033,2070-209c,2113,2126,2190-2194,2202-2265"

font = ttLib.TTFont(sys.argv[1], recalcTimestamp=False)
# Digits of one width keep a changing readout still.
layout = font["GSUB"].table
feature = next(record.Feature for record in layout.FeatureList.FeatureRecord if record.FeatureTag == "tnum")
tabular = layout.LookupList.Lookup[feature.LookupListIndex[0]].SubTable[0].mapping
for table in font["cmap"].tables:
    for code in table.cmap.keys() & range(ord("0"), ord("9") + 1):
        table.cmap[code] = tabular.get(table.cmap[code], table.cmap[code])
cutter = subset.Subsetter(subset.Options(layout_features=[], hinting=False))
cutter.populate(unicodes=subset.parse_unicodes(KEPT))
cutter.subset(font)
font.save(Path(__file__).with_name("Inter-Medium.otf"))
