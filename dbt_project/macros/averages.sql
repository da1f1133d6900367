{% macro average_names() %}
    {{ return(['macro', 'micro', 'weighted', 'samples', 'business', 'hierarchical', 'dynamic', 'explainable']) }}
{% endmacro %}

{# The averages that are built from classes. Scoring in memory narrows this to those in use. #}
{% macro class_averages() %}
    {{ return(['macro', 'micro', 'weighted', 'business', 'dynamic', 'explainable', 'level']) }}
{% endmacro %}

{# A build can hold models of either task. Scoring in memory knows which it has. #}
{% macro may_be_multilabel() %}
    {{ return(true) }}
{% endmacro %}

{# Long tables know an average by a number, which joins and groups faster than its name. #}
{% macro average_number(name) -%}
    {{ ['macro', 'micro', 'weighted', 'business', 'dynamic', 'explainable', 'level'].index(name) }}
{%- endmacro %}

{# Pick from the columns that a wide table has for each average, such as macro_weight. #}
{% macro by_average(averages, number, pattern) -%}
    case {{ number }}
        {% for average in averages %}when {{ average_number(average) }} then {{ pattern.replace('*', average) }}
        {% endfor %}
    end
{%- endmacro %}

{% macro total_names() %}
    {{ return([
        'weight', 'weight_squared', 'exact_weight',
        'precision_sum', 'precision_weight', 'recall_sum', 'recall_weight', 'f1_sum', 'f1_weight',
        'f1_moment_0', 'f1_moment_1', 'f1_moment_2', 'hits_squared', 'hits_by_errors', 'errors_squared',
    ]) }}
{% endmacro %}
