with accounts as (

    select * from {{ ref('account_values') }}

)

select
    case when invoices = 1 then 'one invoice' else 'several invoices' end as standing,
    sum(invoiced) as invoiced
from accounts
group by standing
