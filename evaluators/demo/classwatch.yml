# A made-up shop. Its logs are synthetic: `classwatch demo` draws them from a fixed seed.
timezone: UTC
models:
  # Sorts new listings into a three-level catalogue. v2 has taken half the traffic since week 5.
  # Planted: in week 9 the apac feed starts to lose `brand`, and cables pass for chargers.
  products:
    predictions: logs/products/*.parquet
    reference: products_train.csv
    taxonomy: products_taxonomy.csv
    segments: [region]
    watch_columns: [brand]
    review_columns: [title, brand]
    attributions: [shap_title, shap_image, shap_brand, shap_price, shap_seller, shap_weight, shap_colour]
    kpis: products_kpis.csv

  # Routes support tickets. Agents confirm the topic up to three days later; v2 runs in the shadow.
  # Planted: in week 8 a topic appears that the model was never trained on. So does another, which
  # the agents have no name for: only its embeddings give it away.
  tickets:
    predictions: logs/tickets/*.csv
    labels: labels/tickets/*.csv
    reference: tickets_train.csv
    segments: [channel]
    shadow_versions: [v2]
    class_weights: {payment: 5, fraud: 5}
    features: embedding
    discovery: {from: EMBEDDED_FROM}

  # Guesses why an order came back.
  # Planted: from week 9 a carrier's strike multiplies late deliveries. The model itself is unchanged.
  returns:
    predictions: logs/returns/*.jsonl
    reference: returns_train.csv

  # Scores each card payment. Only fraud ever gets a label, as a chargeback within ten days.
  # Nothing is planted: this is what a healthy model looks like.
  risk:
    predictions: logs/risk/*.parquet
    labels: labels/risk/*.csv
    columns: {score: fraud_score}
    positive_label: fraud
    threshold: 0.3
    unlabeled: {means: legitimate, after_days: 10}
