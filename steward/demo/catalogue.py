"""The words from which the sample company's records are made."""

# City, country, sales region.
PLACES = [
    ("Oslo", "Norway", "North"),
    ("Bergen", "Norway", "North"),
    ("Stockholm", "Sweden", "North"),
    ("Malmö", "Sweden", "North"),
    ("Copenhagen", "Denmark", "North"),
    ("Berlin", "Germany", "Central"),
    ("Hamburg", "Germany", "Central"),
    ("Munich", "Germany", "Central"),
    ("Vienna", "Austria", "Central"),
    ("Zürich", "Switzerland", "Central"),
    ("Kraków", "Poland", "Central"),
    ("Paris", "France", "West"),
    ("Lyon", "France", "West"),
    ("Amsterdam", "Netherlands", "West"),
    ("Dublin", "Ireland", "West"),
    ("Madrid", "Spain", "South"),
    ("Valencia", "Spain", "South"),
    ("Lisbon", "Portugal", "South"),
    ("Milan", "Italy", "South"),
]

NAME_STARTS = [
    "Alder", "Amber", "Anchor", "Bluebell", "Bramble", "Canal", "Cedar", "Clocktower", "Copper", "Driftwood",
    "Elm Street", "Fern", "Foxglove", "Granite", "Harvest", "Hazel", "Heron", "Juniper", "Kestrel", "Lantern",
    "Linden", "Magpie", "Maple", "Meadow", "Millstone", "Nettle", "Orchard", "Otter", "Quayside", "Rowan",
    "Saffron", "Sparrow", "Thistle", "Willow",
]  # fmt: skip
# The end of a customer's name, and its segment.
NAME_ENDS = [
    ("Café", "cafe"),
    ("Espresso Bar", "cafe"),
    ("Bakehouse", "bakery"),
    ("Bistro", "restaurant"),
    ("Kitchen", "restaurant"),
    ("Lodge", "hotel"),
    ("Studios", "office"),
]

# By category: each product and its price.
PRODUCTS = {
    "coffee": [
        ("House Blend 1 kg", "18.50"),
        ("Espresso Roast 1 kg", "21.00"),
        ("Yirgacheffe 1 kg", "29.90"),
        ("Huila Washed 1 kg", "25.40"),
        ("Antigua Estate 1 kg", "26.80"),
        ("Mandheling Dark 1 kg", "24.20"),
        ("Water Process Decaf 1 kg", "23.60"),
        ("Cold Brew Concentrate 5 l", "44.00"),
    ],
    "tea": [
        ("Earl Grey 500 g", "14.90"),
        ("Breakfast Assam 500 g", "12.50"),
        ("Sencha 500 g", "22.00"),
        ("Ceremonial Matcha 100 g", "31.50"),
        ("Rooibos 500 g", "11.80"),
        ("Masala Chai 500 g", "16.40"),
    ],
    "syrups": [
        ("Vanilla Syrup", "7.90"),
        ("Caramel Syrup", "7.90"),
        ("Hazelnut Syrup", "8.40"),
        ("Gingerbread Syrup", "8.90"),
        ("Chocolate Sauce", "11.20"),
    ],
    "equipment": [
        ("Two-Group Espresso Machine", "4890.00"),
        ("Burr Grinder", "749.00"),
        ("Batch Brewer", "1120.00"),
        ("Milk Jug", "16.50"),
        ("Steel Tamper", "38.00"),
        ("Water Filter Cartridge", "89.00"),
        ("Brewing Scale", "64.00"),
    ],
    "packaging": [
        ("Takeaway Cups, 1,000", "58.00"),
        ("Fibre Lids, 1,000", "34.00"),
        ("Paper Filters, 500", "12.60"),
        ("Napkins, 2,000", "19.80"),
    ],
}

TICKET_SUBJECTS = [
    "{product} arrived damaged",
    "{product} missing from delivery",
    "Wrong quantity of {product}",
    "Asks for a sample of {product}",
    "When is {product} back in stock?",
    "Charged twice for {product}",
    "Wants to return {product}",
    "Bulk price for {product}",
]
