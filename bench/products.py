"""Prints how well products and fields are read.

    python bench/products.py [products] [fields]

A product is read by rankers that were fitted without its shop. Fields are learned from each template's first two
pages, and scored on the others. "Set aside" is every third shop or template, which nobody read while the features
were written. The share with the price in `text` is by the shipped rankers.
"""

import gzip
import json
import runpy
import sys
from functools import partial

import msgspec
from held_out import SHARED

from blocks.fields.field import SiteField
from blocks.fields.field_reader import read_fields
from blocks.fields.place_learner import FieldExample, learn_field
from blocks.fields.spots import FieldPage
from blocks.snapshot import unpack
from blocks.stages import Choices
from blocksift.pipeline.page import sift
from blocksift.train import CACHE, read_captures
from blocksift.train_products import UNSTYLED, read_product_examples
from scoring.training.fit_products import fit_product_rankers
from scoring.training.softmax import fold_of

CORPUS = SHARED / "corpus"
TRAINING_SETS = ("products", "kinds", "wcxb", "styled")
SCORER = runpy.run_path(str(SHARED / "tools/score_values.py"))

notify = partial(print, file=sys.stderr)


def read_labels(name: str, key: str) -> dict[str, list[dict]]:
    """All of a set's labels, and those that are set aside."""
    labels = list(map(json.loads, gzip.decompress((CORPUS / f"{name}.jsonl.gz").read_bytes()).splitlines()))
    aside = sorted({label[key] for label in labels})[2::3]
    return {"all": labels, "set aside": [label for label in labels if label[key] in aside]}


def answer(_url: str, _name: str, ours: set, theirs: set) -> tuple[set, set]:
    return ours, theirs


def print_products() -> None:
    pages = list(read_product_examples(CORPUS, TRAINING_SETS, CACHE, notify))
    rankers = fit_product_rankers([example for example, _ in pages])
    columns = "price", "name", "regular_price", "sku", "in_stock", "currency"
    print(f"| Set | Shops | Pages | {' | '.join(columns)} | price in text |\n{'|---' * 10}|")
    for source in ("products", "products" + UNSTYLED):
        found, texts = {}, {}
        for example, capture in pages:
            if example.source == source:
                findings = example.read(rankers[fold_of(example.site)])
                found[capture.url] = {"product": findings.is_product and msgspec.to_builtins(findings.product)}
                document = sift(capture, Choices()).document
                texts[capture.url] = SCORER["letters"](document.text if document else "")
        for part, labels in read_labels("products", "site").items():
            figures = SCORER["score_products"](labels, found, answer)
            priced = [label for label in labels if label["price_text"]]
            share = sum(SCORER["letters"](each["price_text"]) in texts.get(each["url"], "") for each in priced) / len(
                priced
            )
            print(f"| {source}", part, len(labels), *(figures[name] for name in columns), f"{share:.3f} |", sep=" | ")


def print_fields() -> None:
    parts = read_labels("fields", "template")
    captures = read_captures(CORPUS / "fields.warc.gz", CACHE, notify)
    found = {}
    for template in {label["template"] for label in parts["all"]}:
        labels = [label for label in parts["all"] if label["template"] == template]
        snapshots = [unpack(captures[label["url"]].snapshots[0]) for label in labels]
        pages, fields = list(map(FieldPage, snapshots)), []
        for name in labels[0]["fields"]:
            examples = [
                FieldExample(page, values[: 1 if name in label["any_of"] else None])
                for label, page in zip(labels[: SCORER["EXAMPLES"]], pages, strict=False)
                if (values := SCORER["listed"](label["fields"][name]))
            ]
            fields += filter(None, [learn_field(SiteField(template, name), examples, pages)])
        for label, snapshot in zip(labels, snapshots, strict=True):
            found[label["url"]] = {"fields": json.dumps(read_fields(snapshot, fields))}
    print("| Templates | F1 of fields |\n|---|---|")
    for part, labels in parts.items():
        print(f"| {part} | {SCORER['score_fields'](labels, found, answer)['f1']} |")


if __name__ == "__main__":
    for table in sys.argv[1:] or ("products", "fields"):
        {"products": print_products, "fields": print_fields}[table]()
