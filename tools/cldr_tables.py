"""Writes vic_graph/text/cldr/: month names and currency signs from Unicode's CLDR, by way of babel.

babel takes 36 MB, and seconds to load every language, so the package holds just these two tables.
To renew them: pip install babel, then python -m tools.cldr_tables.
"""

import json
import shutil
import unicodedata
from collections import defaultdict
from pathlib import Path

import babel
from babel.core import get_global
from babel.languages import get_official_languages
from babel.localedata import locale_identifiers
from babel.numbers import get_currency_name, get_territory_currencies

from vic_graph.text.found import plain

FOLDER = Path(__file__).parent.parent / "vic_graph/text/cldr"


def national_locales() -> list[babel.Locale]:
    """The locales of each language that is official throughout some country."""
    languages = {
        language.partition("_")[0]
        for territory in get_global("territory_languages")
        for language in get_official_languages(territory, de_facto=True)
    }
    names = (name for name in sorted(locale_identifiers()) if name.partition("_")[0] in languages)
    return [babel.Locale.parse(name) for name in names]


def months_by_name(locales: list[babel.Locale]) -> dict[str, list[int]]:
    """Where languages differ, English decides, and else the month that most of them mean leads."""
    languages: dict[str, dict[int, set[str]]] = defaultdict(lambda: defaultdict(set))
    for locale in locales:
        for context in ("format", "stand-alone"):
            for width in ("wide", "abbreviated"):
                for month, name in locale.months[context][width].items():
                    name = plain(name).rstrip(".")
                    if len(name) >= 3 and all(unicodedata.category(c)[0] in "LM" for c in name):
                        languages[name][month].add(locale.language)
    # CLDR has only "Mär", where Excel and typewriters spell March without the umlaut.
    languages["mrz"] = languages["maerz"] = {3: {"de"}}
    return {
        name: [month for month in months if "en" in months[month]]
        or sorted(months, key=lambda month: (-len(months[month]), month))
        for name, months in languages.items()
    }


def signs_by_code(locales: list[babel.Locale]) -> dict[str, list[str]]:
    """Each current currency's signs: in English, and in the countries where it is legal tender."""
    signs: dict[str, set[str]] = defaultdict(set)
    for locale in filter(lambda locale: locale.territory, locales):
        for code in get_territory_currencies(locale.territory or ""):
            for writer in (locale, babel.Locale("en")):
                sign = unicodedata.normalize("NFKC", writer.currency_symbols.get(code, code))
                signs[code].add(sign.strip(". \u200b\u200e\u200f"))
    for code in signs:
        # CLDR gives India only the sign of 2010, where many bills still have the older one.
        if get_currency_name(code, locale="en").endswith("Rupee"):
            signs[code].add("Rs")
    return {code: sorted(own - {code, ""}) for code, own in signs.items()}


def write(name: str, table: dict[str, list[int]] | dict[str, list[str]]) -> None:
    lines = (json.dumps({key: table[key]}, ensure_ascii=False)[1:-1] for key in sorted(table))
    (FOLDER / name).write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")


if __name__ == "__main__":
    write("months.json", months_by_name(national_locales()))
    write("currencies.json", signs_by_code(national_locales()))
    shutil.copy(Path(babel.__file__).parent / "locale-data/LICENSE.unicode", FOLDER / "LICENSE")
