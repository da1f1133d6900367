{% macro average_names() %}
    {{ return(['macro', 'micro', 'weighted', 'samples', 'business', 'hierarchical', 'dynamic', 'explainable', 'binary']) }}
{% endmacro %}

{# The averages of this build that are a mean of class scores, with weights that no row moves. #}
{% macro macro_like_averages() %}
    {% set names = ['macro'] %}
    {% for name in ['business', 'dynamic', 'explainable', 'level'] if holds(name) %}
        {% do names.append(name) %}
    {% endfor %}
    {{ return(names) }}
{% endmacro %}

{% macro class_averages() %}
    {{ return(['micro', 'weighted'] + macro_like_averages()) }}
{% endmacro %}

{% macro each_average() -%}
    {{ one_each('average', ["'" ~ class_averages() | join("'), ('") ~ "'"]) }}
{%- endmacro %}

{# From the columns that a wide table has for each average, such as macro_weight, that of a row's own. #}
{% macro by_average(average, pattern) -%}
    case {{ average }}
        {% for name in class_averages() %}when '{{ name }}' then {{ pattern.replace('*', name) }}
        {% endfor %}
    end
{%- endmacro %}

{% macro total_names() %}
    {{ return(['weight', 'weight_squared', 'exact_weight'] + set_total_names()) }}
{% endmacro %}

{# The sums that only multi-label rows have. #}
{% macro set_total_names() %}
    {{ return([
        'precision_sum', 'precision_weight', 'recall_sum', 'recall_weight', 'f1_sum', 'f1_weight',
        'f1_moment_0', 'f1_moment_1', 'f1_moment_2', 'hits_squared', 'hits_by_errors', 'errors_squared',
    ]) }}
{% endmacro %}
