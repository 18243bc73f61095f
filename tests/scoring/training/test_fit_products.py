from blocks.layout import lay_out
from blocks.products.reader import shop_page
from blocks.stages import Metadata, Product
from scoring.training.fit_products import ProductExample, fit_product_rankers
from scoring.training.softmax import fold_of
from tests.blocks.plain_pages import plain_snapshot


def example(number):
    html = f"""<p>Free shipping over $99</p><h2>Welcome</h2><div><h1>Kettle {number}</h1>
    <p><del>${number + 30}</del> <span>${number + 20}</span></p><button>Add to cart</button></div>"""
    page = shop_page(lay_out(plain_snapshot(html)), "product")
    product = Product(f"Kettle {number}", number + 20, "USD", number + 30, None, True)
    return ProductExample("shops", f"shop{number}.test", page, Metadata(), "product", True, product)


def test_rankers_read_the_shops_that_they_were_not_fitted_to():
    examples = list(map(example, range(12)))
    rankers = fit_product_rankers(examples)
    assert [each.read(rankers[fold_of(each.site)]).product for each in examples] == [each.product for each in examples]
    assert examples[0].read({}).product != examples[0].product
