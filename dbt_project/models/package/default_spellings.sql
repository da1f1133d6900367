select distinct
    labels.model_name,
    labels.written,
    0 as level,
    classes.class_id
from {{ ref('classwatch', 'package_labels') }} as labels
inner join {{ ref('classwatch', 'default_classes') }} as classes on labels.label = classes.label
