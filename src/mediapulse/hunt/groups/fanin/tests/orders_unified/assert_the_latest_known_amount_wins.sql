-- Every order of the three years is there, with the latest amount that is not NULL, or with NULL if it has none.

select
    order_id,
    coalesce(latest.amount, middle.amount, earliest.amount) as amount
from {{ source('archive', 'sales_2024') }} as latest
full join {{ source('archive', 'sales_2023') }} as middle using (order_id)
full join {{ source('archive', 'sales_2022') }} as earliest using (order_id)
except all
select
    order_id,
    amount
from {{ ref('orders_unified') }}
