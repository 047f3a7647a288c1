with invoices as (

    select * from {{ ref('fct_invoices') }}

)

select
    case when paid_on is null then 'open' else 'paid' end as standing,
    sum(amount_due) as amount_due
from invoices
group by standing
