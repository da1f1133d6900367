select * exclude (position) replace (coalesce(details, '{}')::json as details), position as place
from fct_class_examples
