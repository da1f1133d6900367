{% macro average_names() %}
    {{ return(['macro', 'micro', 'weighted', 'samples', 'business', 'hierarchical', 'dynamic', 'explainable']) }}
{% endmacro %}

{# The averages that are built from classes. kernel_class_metrics has a weight for each. #}
{% macro class_averages() %}
    {{ return(['macro', 'micro', 'weighted', 'business', 'dynamic', 'explainable', 'level']) }}
{% endmacro %}

{% macro total_names() %}
    {{ return([
        'weight', 'weight_squared', 'exact_weight',
        'precision_sum', 'precision_weight', 'recall_sum', 'recall_weight', 'f1_sum', 'f1_weight',
        'f1_moment_0', 'f1_moment_1', 'f1_moment_2', 'hits_squared', 'hits_by_errors', 'errors_squared',
    ]) }}
{% endmacro %}
