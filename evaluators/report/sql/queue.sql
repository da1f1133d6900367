select * from fct_review_queue order by model_name, position
